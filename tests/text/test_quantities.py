from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sopdesk.text.quantities import find_quantities


def read(text):
    return [(quantity.value, quantity.unit) for quantity in find_quantities(text)]


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("2 年 10 個月", "34", "month"),
        ("２年１０個月", "34", "month"),
        ("兩年半", "2.5", "year"),
        ("半年", "0.5", "year"),
        ("一個半月", "1.5", "month"),
        ("一年又三個月", "15", "month"),
        ("一年零三個月", "15", "month"),
        ("2 years and 10 months", "34", "month"),
        ("two and a half years", "2.5", "year"),
        ("a year and a half", "1.5", "year"),
        ("half a year", "0.5", "year"),
        ("18 months", "18", "month"),
        ("十五週", "15", "week"),
        ("5個工作天", "5", "day"),
        ("1小時30分", "90", "minute"),
        ("45歲", "45", "age"),
        ("六十周岁", "60", "age"),
        ("14 years old", "14", "age"),
        ("NT$3,500", "3500", "twd"),
        ("新臺幣三萬元", "30000", "twd"),
        ("3萬元", "30000", "yuan"),
        ("$5k", "5000", "dollar"),
        ("5000塊", "5000", "yuan"),
        ("200美元", "200", "usd"),
        ("75個員工", "75", "person"),
        ("twelve employees", "12", "person"),
        ("三次", "3", "occasion"),
        ("九級", "9", "grade"),
        ("grade 5", "5", "grade"),
        ("45公里", "45", "kilometre"),
        ("百分之六十", "60", "percent"),
        ("12.5%", "12.5", "percent"),
        ("8000", "8000", "number"),
    ],
)
def test_reads_a_quantity_and_says_where_it_is(text, value, unit):
    sentence = f"問： {text} ？"
    (quantity,) = find_quantities(sentence)
    assert (quantity.value, quantity.unit) == (Decimal(value), unit)
    assert sentence[quantity.start : quantity.end] == text


@pytest.mark.parametrize(
    ("text", "lean"),
    [
        ("三年", 0),
        ("剛滿三年", 0),
        ("三年多少天", 0),
        ("三年多", 1),
        ("三年又一天", 1),
        ("just over 3 years", 1),
        ("快三年", -1),
        ("快滿三年", -1),
        ("不到三年", -1),
        ("還沒滿三年", -1),
        ("almost three years", -1),
    ],
)
def test_a_little_more_or_less(text, lean):
    (quantity,) = find_quantities(text)
    assert (quantity.size, quantity.lean) == (find_quantities("36 months")[0].size, lean)


@pytest.mark.parametrize(
    "text",
    [
        "2024年",
        "民國113年",
        "113年3月5日",
        "3月5日",
        "我三月到職",
        "2024-03-01",
        "March 5, 2024",
        "第38條",
        "第 十七 條之一",
        "Article 5",
        "三、",
        "4.2 年資計算",
        "幾天",
        "09:30",
        "統一日期",
        "十分重要",
        "一般同仁",
        "the one I want",
    ],
)
def test_dates_labels_and_words_are_not_quantities(text):
    assert read(text) == []


def test_the_ends_of_a_range_share_a_unit():
    assert read("3-5 years") == read("三至五年") == [(3, "year"), (5, "year")]
    assert read("3-5萬元") == [(30000, "yuan"), (50000, "yuan")]
    assert read("$100 to 500") == [(100, "dollar"), (500, "dollar")]


def test_a_condition_is_not_added_to_its_outcome():
    assert read("二、滿一年七天") == [(1, "year"), (7, "day")]


@settings(derandomize=True, deadline=None)
@given(st.text("0135.,-+ 零一三十萬半多年個月天元$k第又至\n", max_size=20))
def test_quantities_come_in_order_and_never_overlap(text):
    edges = [edge for quantity in find_quantities(text) for edge in (quantity.start, quantity.end)]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)
