from datetime import date

import pytest

from sopdesk.text.brackets import own_columns, select_brackets
from sopdesk.text.dates import find_periods, stated_date
from sopdesk.text.service import Service, hire_date_in, is_about_someone_else
from sopdesk.text.versions import date_in_name

TODAY = date(2026, 6, 15)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("2026年的伙食津貼", "2026-01-01", "2026-12-31"),
        ("115年的伙食津貼", "2026-01-01", "2026-12-31"),
        ("民國99年2月", "2010-02-01", "2010-02-28"),
        ("中華民國一百十五年三月一日", "2026-03-01", "2026-03-01"),
        ("一一五年度", "2026-01-01", "2026-12-31"),
        ("二〇二四年二月", "2024-02-01", "2024-02-29"),
        ("１１４／０３／０５", "2025-03-05", "2025-03-05"),
        ("on 2025-03-05?", "2025-03-05", "2025-03-05"),
        ("on 5th March 2025", "2025-03-05", "2025-03-05"),
        ("March 5, 2025", "2025-03-05", "2025-03-05"),
        ("on 25/3/2025", "2025-03-25", "2025-03-25"),
        ("on 3/4/2025", "2025-03-04", "2025-04-03"),
        ("What was it in 2024?", "2024-01-01", "2024-12-31"),
        ("Q1 2025", "2025-01-01", "2025-03-31"),
        ("115年下半年", "2026-07-01", "2026-12-31"),
        ("FY2024", "2024-01-01", "2024-12-31"),
        ("last year's rate", "2025-01-01", "2025-12-31"),
        ("明年3月", "2027-03-01", "2027-03-31"),
    ],
)
def test_a_date_is_read_however_it_is_written(text, first, last):
    assert [(str(each.first), str(each.last)) for each in find_periods(text, TODAY)] == [(first, last)]


@pytest.mark.parametrize(
    "text",
    [
        "補助2000元",
        "NT$2025",
        "1990 yuan",
        "分機2025",
        "form HR-2024",
        "ISO 2015",
        "年資 10 年",
        "目前年資三年",
        "2,025",
    ],
)
def test_other_numbers_are_no_dates(text):
    assert find_periods(text, TODAY) == []


def test_a_document_and_its_name_give_their_own_date():
    assert stated_date("# 辦法\n\n民國110年5月1日訂定\n\n112年1月1日修訂\n\n每月2,400元。") == date(2023, 1, 1)
    assert stated_date("Revised 1 February 2026\nEffective 1 January 2026") == date(2026, 1, 1)
    assert stated_date("The revised bonus is $500, and is paid on 5 March 2026.") is None
    assert stated_date("2026年11月1日发布\n本办法自2027年3月1日起执行。") == date(2027, 3, 1)
    names = ["辦法_115年版.md", "leave-2026.pdf", "2026/leave.md", "leave_20260101.docx", "辦法1150101.doc"]
    assert set(map(date_in_name, names)) == {date(2026, 1, 1)}


@pytest.mark.parametrize(
    "question",
    ["我2023年3月1日到職，特休幾天？", "到職日是112/3/1", "I joined on 1 March 2023", "My hire date is 2023-03-01"],
)
def test_a_hire_date_is_found(question):
    assert hire_date_in(question, TODAY).first == date(2023, 3, 1)


@pytest.mark.parametrize(
    "question", ["2023年3月1日以後到職的人呢？", "2023年的特休幾天？", "What was the rate in 2023?"]
)
def test_other_dates_are_no_hire_dates(question):
    assert hire_date_in(question, TODAY) is None


@pytest.mark.parametrize(
    ("hired", "on", "months"),
    [
        ("2023-03-01", "2026-02-28", 35),
        ("2023-03-01", "2026-03-01", 36),
        ("2024-02-29", "2025-02-27", 11),
        ("2024-02-29", "2025-02-28", 12),
        ("2025-08-31", "2026-02-28", 6),
        ("2026-06-15", "2026-06-15", 0),
    ],
)
def test_a_month_of_service_is_complete_on_its_anniversary(hired, on, months):
    assert Service(earliest=hired, latest=hired, on=on).months == (months, months)


def test_whom_a_question_is_about():
    others = ["我同事有幾天特休？", "新人有幾天？", "How many days does she get?", "How much leave does Tom get?"]
    assert all(map(is_about_someone_else, others))
    assert not any(map(is_about_someone_else, ["我還有其他假嗎？", "特休幾天？", "How many days do I get?"]))


@pytest.mark.parametrize(
    "rule",
    [
        "- 第1年：7天\n- 第2至3年：10天\n- 第4年起：14天",
        "一、第一年給七日。\n二、第二年至第三年給十日。\n三、第四年以後給十四日。",
        "| Service | Days |\n| --- | --- |\n| Year 1 | 7 |\n| Years 2-3 | 10 |\n| Year 4 onwards | 14 |",
        "| Year of service | Days |\n| --- | --- |\n| 1 | 7 |\n| 2-3 | 10 |\n| 4+ | 14 |",
        "- First year: 7 days\n- 2nd to 3rd year: 10 days\n- From the fourth year: 14 days",
    ],
)
@pytest.mark.parametrize(("months", "line"), [(0, 0), (11, 0), (12, 1), (35, 1), (36, 2), (200, 2)])
def test_an_ordinal_year_starts_when_the_one_before_is_complete(rule, months, line):
    assert [each.text for each in select_brackets(f"年資 {months} 個月", rule).held] == [rule.split("\n")[line - 3]]


@pytest.mark.parametrize(
    "header",
    [
        "| 年資 | 未滿1年 | 1年以上未滿3年 | 3年以上 |",
        "| Service | Year 1 | Years 2-3 | Year 4+ |",
        "| Years of service | <1 | 1-2 | 3+ |",
    ],
)
@pytest.mark.parametrize(("months", "column"), [(11, 1), (12, 2), (35, 2), (36, 3)])
def test_brackets_along_a_header(header, months, column):
    table = f"{header}\n| --- | --- | --- | --- |\n| Days | 7 | 10 | 14 |"
    assert [columns for _, columns in own_columns(f"年資 {months} 個月", table)] == [(column,)]
