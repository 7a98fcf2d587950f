from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sopdesk.text.fold import fold
from sopdesk.text.numerals import arabic_numerals, parse_number


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("38", "38"),
        ("３８", "38"),
        ("3,500", "3500"),
        ("1.5", "1.5"),
        ("十", "10"),
        ("十五", "15"),
        ("兩", "2"),
        ("两百五", "250"),
        ("一百零五", "105"),
        ("一百一十", "110"),
        ("一千零五十", "1050"),
        ("廿一", "21"),
        ("卅", "30"),
        ("二〇二四", "2024"),
        ("零", "0"),
        ("參萬伍仟陸佰", "35600"),
        ("3萬5千", "35000"),
        ("3 萬", "30000"),
        ("1.5萬", "15000"),
        ("1,200萬", "12000000"),
        ("一萬五", "15000"),
        ("一萬零五", "10005"),
        ("一億二千萬", "120000000"),
        ("一點五", "1.5"),
        ("Ten", "10"),
        ("twenty-one", "21"),
        ("one hundred and eighty", "180"),
        ("two thousand five hundred", "2500"),
    ],
)
def test_reads_a_number(text, value):
    assert parse_number(text) == Decimal(value)


@pytest.mark.parametrize(
    "text", ["", " ", "一般", "萬一", "千萬", "三五", "十十", "1,23", "1.2.3", "often", "NaN", "1e5", "點五", "9" * 500]
)
def test_anything_else_is_not_a_number(text):
    assert parse_number(text) is None


def in_chinese(number):
    for name, size in (("萬", 10_000), ("千", 1000), ("百", 100), ("十", 10)):
        if number >= size:
            high, low = divmod(number, size)
            zero = "零" if 0 < low < size // 10 else ""
            return in_chinese(high) + name + zero + (in_chinese(low) if low else "")
    return "零一二三四五六七八九"[number]


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 99_999_999))
def test_every_whole_number_survives_being_written_in_chinese(number):
    assert parse_number(in_chinese(number)) == number
    assert arabic_numerals(fold(f"共{in_chinese(number)}元")) == f"共{number}元"


@settings(derandomize=True, deadline=None)
@given(st.text("0159.,點零一兩五十百千萬億廿參拾 分之第²", max_size=12))
def test_no_jumble_of_numerals_raises(text):
    assert isinstance(parse_number(text), Decimal | None)
    assert isinstance(arabic_numerals(fold(text)), str)


@pytest.mark.parametrize(
    ("text", "rewritten"),
    [
        ("第三十八條", "第38条"),
        ("第九條之一", "第9条之1"),
        ("十日", "10日"),
        ("十分鐘", "10分钟"),
        ("三至五天", "3至5天"),
        ("上限，3,500 元", "上限,3500 元"),
        ("百分之六十", "60%"),
        ("百分之百", "100%"),
        ("3萬5千元", "35000元"),
        ("新臺幣參萬元", "新台币30000元"),
        ("一點五倍", "1.5倍"),
        ("兩個月", "2个月"),
    ],
)
def test_rewrites_numerals_as_digits(text, rewritten):
    assert arabic_numerals(fold(text)) == rewritten


@pytest.mark.parametrize(
    "text",
    [
        "一般",
        "一定",
        "统一日期",
        "万一",
        "千万不要",
        "参加",
        "大陆人士",
        "十分重要",
        "一律",
        "退伍",
        "零用金",
        "4.2.10",
        "007",
    ],
)
def test_leaves_ordinary_words_alone(text):
    assert arabic_numerals(text) == text
