import pytest

from sopdesk.errors import UnreadableDocumentError
from sopdesk.parsing.blocks import Paragraph
from sopdesk.parsing.readers.markdown import read_markdown
from tests.parsing.readers.office_files import lines


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (
            "# Leave\n\nSee **the** [form](https://example.com/f) &amp; `HR-1`.",
            ["# Leave", "See the form & HR-1. <https://example.com/f>"],
        ),
        ("##請假\n**注意：**須附證明", ["## 請假", "注意：須附證明"]),
        (
            "Follow\n[These steps](https://example.com)\nto apply.",
            ["Follow These steps to apply. <https://example.com>"],
        ),
        ("員工請假應於事前填寫假單並送請直屬主管\n核准。", ["員工請假應於事前填寫假單並送請直屬主管核准。"]),
        ("第一條\n婚假八日。\n喪假三日。\n（一）父母", ["第一條", "婚假八日。", "喪假三日。", "（一）父母"]),
        ("**Owner:** HR\n**Version:** 2", ["Owner: HR", "Version: 2"]),
        ("1. a\n1. b\n   - c\n1. d", ["1. a", "2. b", "- c", "3. d"]),
        ("3. a\n5. b", ["3. a", "5. b"]),
        ("加班費=時薪*1.34*2，*很*重要", ["加班費=時薪*1.34*2，很重要"]),
        ("特休~~7~~10日", ["特休~~7~~10日"]),
        ("Write to <your manager>.<br>Then wait.<!-- draft -->", ["Write to <your manager>.", "Then wait."]),
        ("十日[^1]\n\n[^1]: 工讀生除外", ["十日[^1]", "[^1]: 工讀生除外"]),
        ("See [the form][f].\n\n[f]: https://example.com/f", ["See the form. <https://example.com/f>"]),
        ("| a | b |\n|---|---|\n| 1 | 2 | 3 |", [("a", "b", ""), ("1", "2", "3")]),
        ("```\n# not a heading\n```", ["# not a heading"]),
        ("---\nTen days.\n\n---\nMore.", ["Ten days.", "More."]),
        ("[One](a) [Two](b) [Three](c)", ["One Two Three"]),
    ],
)
def test_text_is_what_a_reader_sees(source, shown):
    assert lines(source, "rules.md") == shown


def test_front_matter_gives_the_title_and_keeps_the_edition():
    reading = read_markdown('---\r\ntitle: "Leave: a guide"\r\nlayout: page\r\nversion: 3\r\n---\r\nTen days.')
    assert reading.title == "Leave: a guide"
    assert reading.blocks == (Paragraph("version: 3"), Paragraph("Ten days."))


def test_nesting_that_would_lose_text_is_refused():
    with pytest.raises(UnreadableDocumentError, match="nested"):
        read_markdown(">" * 500 + " deep")
