import io

import docx
import pytest

from sopdesk.errors import UnreadableDocumentError
from sopdesk.parsing.blocks import Paragraph, Reading
from sopdesk.parsing.document import SECTION_CHARACTERS, structure
from sopdesk.parsing.readers import read
from sopdesk.read_limits import ReadLimits
from tests.conftest import HANDBOOK
from tests.parsing.readers.pdf_pages import Pdf

POLICY = [
    "員工請假辦法",
    "第一章 總則",
    "第 1 條",
    "本辦法適用於全體同仁。",
    "第二章 休假",
    "第 2 條",
    "特休天數如下：",
    "一、滿一年、未滿二年：七日。",
    "二、滿二年以上：十日。",
    "第 3 條",
    "第 2 條所稱年資，自到職日起算。",
]


def parsed(data, name):
    return structure(read(data, name, ReadLimits()), name)


def from_lines(lines, name="file.md"):
    return parsed("\n\n".join(lines).encode(), name)


def paths(lines):
    """The heading paths below the title."""
    return [" > ".join(section.headings[1:]) for section in from_lines(["# Policy", *lines]).sections]


def as_word(lines, styles=()):
    document, buffer = docx.Document(), io.BytesIO()
    for line in lines:
        document.add_paragraph(line, dict(styles).get(line))
    document.save(buffer)
    return buffer.getvalue()


SAVERS = {
    "a.txt": lambda lines: "\r\n".join(lines).encode("big5"),
    "a.md": lambda lines: "\n\n".join(lines).encode(),
    "a.html": lambda lines: "".join(f"<p>{line}</p>" for line in lines).encode(),
    "a.docx": as_word,
    "a.pdf": lambda lines: Pdf().lines(lines, pitch=30).data(),
}


@pytest.mark.parametrize("name", SAVERS)
def test_plain_lines_give_the_same_outline_in_every_format(name):
    sections = parsed(SAVERS[name](POLICY), name).sections
    assert [section.path.replace(" ", "") for section in sections] == [
        "員工請假辦法>第一章總則>第1條",
        "員工請假辦法>第二章休假>第2條",
        "員工請假辦法>第二章休假>第3條",
    ]
    assert sections[1].text.splitlines() == POLICY[6:9]


@pytest.mark.parametrize("file", sorted(HANDBOOK.iterdir()), ids=lambda file: file.suffix)
def test_the_handbooks_titles_head_their_paths(file):
    document = parsed(file.read_bytes(), "renamed" + file.suffix)
    assert {section.headings[0] for section in document.sections} == {document.title} != {"renamed"}


def test_words_title_style_stands_over_heading_1():
    lines = ["Leave", "For all staff.", "Annual", "Ten days.", "Sick", "Thirty days."]
    data = as_word(lines, {"Leave": "Title", "Annual": "Heading 1", "Sick": "Heading 1"})
    assert [section.path for section in parsed(data, "a.docx").sections] == ["Leave", "Leave > Annual", "Leave > Sick"]


@pytest.mark.parametrize(
    ("lines", "title"),
    [
        (["# 請假辦法", "前言。", "# 第一章 總則", "甲。", "# 第二章 休假", "乙。"], "請假辦法"),
        (["杜撰股份有限公司", "請假辦法", "第一條 甲。"], "請假辦法"),
        (["Internal use only", "# Leave", "Ten days."], "Leave"),
        (["2026 Leave Policy", "Article 1", "Ten days."], "2026 Leave Policy"),
        (["# Annual", "Ten days.", "# Sick", "Thirty days."], "file"),
        (["# 第一章 總則", "甲。"], "file"),
        (["婚假八日", "喪假三日"], "file"),
    ],
)
def test_title(lines, title):
    document = from_lines(lines)
    assert document.title == title
    assert title == "file" or all(section.headings[0] == title for section in document.sections)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["第一条 甲。", "第二条（病假）乙。", "第三条本办法施行。"], ["第一条", "第二条（病假）", "第三条"]),
        (["第一條 加班費：", "1.5 倍發給。", "第三條所稱工資，指月薪。"], ["第一條"]),
        (["Article 4 Scope", "Article 5 applies.", "Article 5", "Text."], ["Article 4 Scope", "Article 5"]),
        (["4 Leave", "4.1 Notice", "Ask.", "5 Pay", "Monthly."], ["4 Leave > 4.1 Notice", "5 Pay"]),
        (["1.0 Scope", "1.1 Staff", "All.", "2.0 Pay", "Monthly."], ["1.0 Scope > 1.1 Staff", "2.0 Pay"]),
        (["一、目的", "甲。", "二、婚假：給八日。"], ["一、目的", "二、婚假"]),
        (["第一章 總則 1", "第二章 休假....2", "第一章 總則", "甲。"], ["", "第一章 總則"]),
        (["第一章 總則", "第一條 甲。", "附件一 申請表", "姓名。"], ["第一章 總則 > 第一條", "附件一 申請表"]),
        (["第一條 試用期不得超過六個月。", "第二條 停職不得超過三個月。"], ["第一條", "第二條"]),
    ],
)
def test_heading_paths(lines, expected):
    assert paths(lines) == expected


NUMBERINGS = ["一、 二、 三、", "壹、 貳、 參、", "（一） （二） （三）", "1. 2. 3.", "(a) (b) (c)", "2.1 2.2 2.3"]
NUMBERINGS += ["2.1.1 2.1.2 2.1.3", "第1點 第2點 第3點", "① ② ③"]
BRACKETS = [
    ["未滿一年：三日。", "一年以上三年未滿：七日。", "三年以上：十四日。"],
    [
        f"Employees with {service} of continuous service with the company or an affiliate get {days} days of leave."
        for service, days in [("less than one year", 3), ("one to three years", 7), ("more than three years", 14)]
    ],
]


@pytest.mark.parametrize("numbering", NUMBERINGS)
@pytest.mark.parametrize("headings", ["一、總則 二、特休 三、病假", "1.總則 2.特休 3.病假", "第一章 第二章 第三章"])
def test_brackets_stay_with_their_lead_in(numbering, headings):
    first, second, third = headings.split()
    for brackets in BRACKETS:
        for lead_in in ["天數如下：", "天數依年資而定。"]:
            for count in (2, 3):
                items = [f"{n} {bracket}" for n, bracket in zip(numbering.split(), brackets[:count], strict=False)]
                lines = ["辦法", first, "適用全體。", second, lead_in, *items, third, "給半薪。"]
                sections = structure(Reading(tuple(map(Paragraph, lines))), "a.txt").sections
                assert [(section.headings[-1], section.text) for section in sections[1:]] == [
                    (second, "\n".join([lead_in, *items])),
                    (third, "給半薪。"),
                ]


def test_brackets_numbered_like_their_lead_in_or_set_as_headings_stay_with_it():
    lines = ["4.2 Leave is as follows:", "4.3 Under 1 year: 7 days.", "4.4 1 to 3 years: 10 days."]
    for styled in (lines, [f"## {line}" for line in lines]):
        [section] = from_lines(["# Policy", *styled]).sections
        assert "4.2" in section.path
        assert section.text.endswith("\n".join(lines[1:]))


def test_brackets_are_not_cited_as_the_clause_before_them():
    assert paths(["4.1 All staff may ask.", "4.2 Under 1 year: 7 days.", "4.3 Over 1 year: 10 days."]) == ["4.1", "4.2"]


def test_a_long_section_is_not_cut_inside_a_list():
    listed = ["天數如下：", "（一）未滿一年：三日。", "（二）一年以上：七日。"]
    sections = from_lines(["甲" * (SECTION_CHARACTERS - 22) + "。", *listed]).sections
    assert sections[1].text.splitlines() == listed


def test_a_paragraph_knows_where_its_page_turns():
    [section] = structure(Reading((Paragraph("First half, second half.", 7, (12,)),)), "a.pdf").sections
    assert [section.page_at(section.text.index(word)) for word in ("First", "second")] == [7, 8]


def test_a_file_of_marks_alone_holds_no_text():
    with pytest.raises(UnreadableDocumentError, match="no text"):
        structure(Reading((Paragraph("| --- |"), Paragraph("\u200b"))), "a.txt")
