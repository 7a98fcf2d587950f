import textwrap

import pytest

from tests.parsing.readers.office_files import lines

CLAUSE = (
    "員工因婚喪疾病或其他正當事由得請假，請假應於事前填寫假單並依本規則第十條規定送請直屬主管核准後始得離開工作崗位。"
)


def shown(text):
    return lines(text, "rules.txt")


@pytest.mark.parametrize("width", range(16, 40, 3))
def test_wrapped_chinese_is_joined_without_spaces(width):
    wrapped = "\n".join(textwrap.wrap(CLAUSE, width))
    assert shown(f"第 1 條\n{wrapped}\n第 2 條\n{wrapped}") == ["第 1 條", CLAUSE, "第 2 條", CLAUSE]


@pytest.mark.parametrize("width", range(40, 90, 7))
def test_wrapped_english_is_joined(width):
    text = "Staff who travel for work send their receipts to Finance within 30 days, as set out in Section 4 Claims "
    text += "of the Travel Policy, and are paid back with the next month's salary."
    assert shown("Claims\n" + textwrap.fill(text, width)) == ["Claims", text]


@pytest.mark.parametrize(
    "separate",
    [
        [
            "第一章 總則",
            "第一條 本規則適用於全體員工。",
            "試用期員工亦同。",
            "一、正職人員",
            "二、兼職人員",
            "（一）工讀生",
        ],
        ["Leave", "Staff get ten days of paid leave a year.", "Managers get fifteen days of paid leave."],
        ["Owner: People Operations Department", "Approver: Chief Operating Officer"],
        ["1. Fill in the form and have it signed by", "2. Send it", "a) by post", "- or by hand"],
        ["事假 14日", "病假 30日"],
        ["1.\tFill in the form", "2.\tSend it"],
    ],
)
def test_separate_lines_stay_separate(separate):
    assert shown("\n".join(separate)) == separate


def test_an_underlined_line_is_a_heading():
    assert shown("Leave\n=====\nTen days.\n\n* * *\n\nSick\n----\n") == ["# Leave", "Ten days.", "## Sick"]


@pytest.mark.parametrize(
    "drawn",
    [
        "假別\t日數\n婚假\t8\n喪假\t3",
        "| 假別 | 日數 |\n|---|---|\n| 婚假 | 8 |\n| 喪假 | 3 |",
        "+--+--+\n|假別|日數|\n+==+==+\n|婚假|8|\n|喪假|3|\n+--+--+",
        "┌─┬─┐\n│假│日│\n│別│數│\n├─┼─┤\n│婚│8 │\n│假│  │\n├─┼─┤\n│喪假│3│\n└─┴─┘",
        "假別,日數\n婚假,8\n喪假,3",
    ],
)
def test_drawn_tables_keep_their_rows(drawn):
    assert shown(drawn) == [("假別", "日數"), ("婚假", "8"), ("喪假", "3")]


def test_a_gap_in_a_rule_is_a_merged_cell():
    drawn = "┌─┬─┐\n│假別│日數│\n├─┼─┤\n│喪假│8│\n│  ├─┤\n│  │3│\n└─┴─┘"
    assert shown(drawn) == [("假別", "日數"), ("喪假", "8"), ("喪假", "3")]
