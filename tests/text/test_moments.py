import pytest

from sopdesk.text.moments import find_moments


@pytest.mark.parametrize(
    ("texts", "kind", "value"),
    [
        (["14:30", "2:30 pm", "2.30 p.m.", "下午兩點半", "下午 2 時 30 分", "１４：３０"], "time", 870),
        (["noon", "中午十二點", "12 pm"], "time", 720),
        (["midnight", "24:00", "晚上12点", "凌晨零點"], "time", 0),
        (["3月31日", "三月三十一號", "March 31st", "31 March", "2026-03-31"], "date", 331),
        (["每年九月", "in September"], "month", 9),
        (["每月五日", "5 號", "the 5th", "the fifth working day"], "day", 5),
        (["the 26th", "the twenty-sixth of each month"], "day", 26),
        (["週四", "星期四", "Thursdays"], "weekday", 3),
    ],
)
def test_each_way_of_writing_it(texts, kind, value):
    for text in texts:
        assert [(each.kind, each.values) for each in find_moments(text)] == [(kind, {value})], text


@pytest.mark.parametrize("text", ["You may go.", "三個月", "8 小時", "第三點", "每週三天", "二週一次", "月薪"])
def test_what_only_looks_like_one(text):
    assert find_moments(text) == []


def test_the_end_of_a_range_needs_no_part_of_the_day():
    assert 15 * 60 in find_moments("下午一點至三點")[1].values
