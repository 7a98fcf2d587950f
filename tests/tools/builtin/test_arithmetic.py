from contextlib import suppress
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sopdesk.errors import InvalidInputError
from sopdesk.tools.builtin.arithmetic import SYNTAX, calculate, find_arithmetic
from sopdesk.tools.builtin.operations import FUNCTIONS

TODAY = date(2025, 6, 15)


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("0.1 + 0.2", "0.3"),
        ("1 / 3 * 3", "1"),
        ("2 / 3", "0.666666666667"),
        ("1 / 3000000", "0.000000333333333333"),
        ("floor(10 / 3 * 3)", "10"),
        ("10 ** 30 + 0.5", "1000000000000000000000000000000.5"),
        ("1.50 * 200", "300"),
        ("0 * -1", "0"),
        ("2 + 3 * 4", "14"),
        ("-2 ** 2", "-4"),
        ("2 ^ 3 ^ 2", "512"),
        ("2 ** -2", "0.25"),
        ("27 ** (1/3)", "3"),
        ("2³", "8"),
        ("3600/30/8", "15"),
        ("5000-20-10", "4970"),
        ("7 // 2", "3"),
        ("7 % 4", "3"),
        ("200 * 15%", "30"),
        ("15% - 5%", "0.1"),
        ("（３６，０００÷３０）×２＝", "2400"),
        ("3,500 * 12", "42000"),
        ("round(3,500.5)", "3501"),
        ("round(1234.567,2)", "1234.57"),
        ("round(2.5)", "3"),
        ("round(-2.5)", "-3"),
        ("round(1250, -2)", "1300"),
        ("max(3,500, 4,200)", "4200"),
        ("min(7,30)", "7"),
        ("sum([1, 2, 3]) + ceil(0.1) + abs(-1)", "8"),
        ("round(1000 * 1.0025 ** 360)", "2457"),
        ("today()", "2025-06-15"),
        ("2024-03-01", "2024-03-01"),
        ("2024-03-01 - 2024-02-01", "29"),
        ("2024-03-01-2024-02-01", "29"),
        ("2024 - 3 - 1", "2020"),
        ("today() + 20", "2025-07-05"),
        ("days_between('2025-01-01', \"2025-01-31\")", "30"),
        ("days_between(today(), 2025-06-14)", "-1"),
        ("months_between(2022-08-16, today())", "33"),
        ("years_between(2022-06-15, today())", "3"),
        ("years_between(2022-06-16, today())", "2"),
        ("add_days(2024-02-28,100)", "2024-06-07"),
        ("add_months(2024-01-31, 1)", "2024-02-29"),
        ("add_years(2024-02-29, 1)", "2025-02-28"),
    ],
)
def test_calculates(expression, result):
    assert calculate(expression, TODAY) == result


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("", "empty"),
        ("1 / 0", "zero"),
        ("0 ** -0.5", "zero"),
        ("9**9**9", "too many digits"),
        ("0.5 ** 99999999", "too many digits"),
        ("10**99 * 10**99", "too many digits"),
        ("round(1, 999999999)", "too many digits"),
        ("1+" * 600 + "1", "1000 characters"),
        ("(" * 200 + "1" + ")" * 200, "nests"),
        ("-" * 500 + "1", "nests"),
        ("(1 + 2", r"Expected '\)'"),
        ("3 days", "without units"),
        ("1,5 + 1", "found ','"),
        ("max(100,200)", "one number or several"),
        ("__import__('os')", "unknown"),
        ("(-8) ** 0.5", "negative"),
        ("2023-02-30", "not a date"),
        ("2024/03/01", "date or a division"),
        ("today() * 2", "date"),
        ("days_between(1, 2)", r"days_between\(date, date\)"),
        ("add_days(today(), 1.5)", "whole number"),
        ("add_years(today(), 10**20)", "9999"),
    ],
)
def test_refuses_and_says_why(expression, cause):
    with pytest.raises(InvalidInputError, match=cause):
        calculate(expression, TODAY)


AMOUNTS = st.decimals(-(10**6), 10**6, places=4)


@settings(derandomize=True, deadline=None)
@given(AMOUNTS, AMOUNTS, AMOUNTS)
def test_agrees_with_decimal(a, b, c):
    assert Decimal(calculate(f"{a:f} * {b:f} - {c:f}", TODAY)) == a * b - c


PIECES = ["0", "9", ".5", "2024-02-29", "(", ")", ", ", "**", "-", "/", "%", "round(", "max(", "add_months(", "today"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_any_jumble_gives_a_plain_result_or_a_clear_error(expression):
    with suppress(InvalidInputError):
        assert set(calculate(expression, TODAY)) <= set("-.0123456789")


def test_the_description_names_every_function():
    assert all(name in SYNTAX for name in FUNCTIONS)


@pytest.mark.parametrize(
    ("question", "result"),
    [
        ("1+1", "2"),
        ("what is 3,500 * 12?", "42000"),
        ("請問 36000/30*2 等於多少？", "2400"),
        ("算一下 3 乘以 4", "12"),
        ("三萬六除以三十是多少", "1200"),
        ("What's 15% of 200?", "30"),
        ("ten minus four", "6"),
        ("(1.5 + 2) x 4 =", "14"),
        ("36,000/30/8", "150"),
        ("10-3=?", "7"),
        ("10 - 3", "7"),
        ("你好，1+1=?", "2"),
        ("0/5", "0"),
    ],
)
def test_finds_bare_arithmetic(question, result):
    assert calculate(find_arithmetic(question), TODAY) == result


@pytest.mark.parametrize(
    "question",
    [
        "",
        "42",
        "-5",
        "15%",
        "4.2",
        "4.2.1",
        "3-5",
        "12/25",
        "2024-03-01",
        "what is 2024/3/1?",
        "02-2345-6789",
        "3-5 years leave",
        "加班 2+2 小時",
        "請3加1天",
    ],
)
def test_anything_else_is_not_arithmetic(question):
    assert find_arithmetic(question) is None


def test_a_division_by_zero_is_no_date():
    assert find_arithmetic("1/0") == "1/0"
