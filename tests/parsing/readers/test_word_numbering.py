import pytest

from sopdesk.parsing.readers.counters import format_counter
from tests.parsing.readers.office_files import docx, lines, para


def level(depth, style, pattern, extra="", start=1):
    settings = f'<w:start w:val="{start}"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{pattern}"/>{extra}'
    return f'<w:lvl w:ilvl="{depth}">{settings}</w:lvl>'


def numbering(*levels, override=""):
    """Lists 1 and 2 share one definition."""
    return (
        f'<w:abstractNum w:abstractNumId="0">{"".join(levels)}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
        f'<w:num w:numId="2"><w:abstractNumId w:val="0"/>{override}</w:num>'
    )


def item(depth, list_id=1, extra=""):
    return para("x", f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>{extra}')


def labels(items, rules, **parts):
    return [line.removesuffix("x").strip() for line in lines(docx("".join(items), numbering=rules, **parts), "a.docx")]


def test_inner_levels_restart_under_each_outer_item():
    rules = numbering(
        level(0, "ideographLegalTraditional", "%1、"),
        level(1, "taiwaneseCountingThousand", "%2、"),
        level(2, "lowerLetter", "(%3)"),
    )
    assert labels(map(item, [0, 1, 1, 2, 0, 1, 2]), rules) == ["壹、", "一、", "二、", "(a)", "貳、", "一、", "(a)"]


def test_articles_can_count_on_across_chapters():
    rules = numbering(level(0, "chineseCounting", "第%1章"), level(1, "decimal", "第%2條", '<w:lvlRestart w:val="0"/>'))
    assert labels(map(item, [0, 1, 0, 1]), rules) == ["第一章", "第1條", "第二章", "第2條"]


def test_legal_numbering_shows_outer_levels_as_digits():
    rules = numbering(level(0, "upperRoman", "%1.", start=4), level(1, "decimal", "%1.%2", "<w:isLgl/>"))
    assert labels(map(item, [0, 1]), rules) == ["IV.", "4.1"]


def test_a_second_list_goes_on_counting_unless_it_restarts():
    items, rule = [item(0), item(0, 2), item(0, 2), item(0, 0)], level(0, "decimal", "%1.")
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    assert labels(items, numbering(rule)) == ["1.", "2.", "3.", ""]
    assert labels(items, numbering(rule, override=restart)) == ["1.", "1.", "2.", ""]


def test_a_deleted_item_takes_no_number():
    deleted = (
        item(0, extra="<w:rPr><w:del/></w:rPr>").replace("<w:r>", "<w:del><w:r>").replace("</w:r>", "</w:r></w:del>")
    )
    assert labels([item(0), deleted, item(0)], numbering(level(0, "decimal", "%1."))) == ["1.", "2."]


def test_headings_are_numbered_through_their_styles():
    style = '<w:style w:styleId="H{0}"><w:name w:val="heading {0}"/><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr>'
    styles = "".join(style.format(n) + "</w:pPr></w:style>" for n in (1, 2))
    rules = numbering(level(0, "decimal", "%1"), level(1, "decimal", "%1.%2", '<w:pStyle w:val="H2"/>'))
    items = [para("x", f'<w:pStyle w:val="H{n}"/>') for n in (1, 2, 2, 1)]
    assert labels(items, rules, styles=styles) == ["# 1", "## 1.1", "## 1.2", "# 2"]


@pytest.mark.parametrize(
    ("number", "style", "label"),
    [
        (10, "taiwaneseCountingThousand", "十"),
        (21, "chineseCounting", "二十一"),
        (105, "chineseCountingThousand", "一百零五"),
        (110, "chineseCountingThousand", "一百一十"),
        (3, "ideographTraditional", "丙"),
        (2, "decimalEnclosedCircle", "②"),
        (28, "lowerLetter", "bb"),
        (49, "lowerRoman", "xlix"),
        (12, "ordinal", "12th"),
        (7, "unheardOf", "7"),
    ],
)
def test_number_styles(number, style, label):
    assert format_counter(number, style) == label
