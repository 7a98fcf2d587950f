import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sopdesk.text.brackets import Bracket, is_label, judge_labels, select_brackets, subject_of

STUDY_LEAVE = """同仁依服務年資給予進修假：
一、六個月以上二年未滿者，二日。
二、二年以上四年未滿者，六日。
三、四年以上九年未滿者，每年十二日。
四、九年以上者，每一年加給一日，加至二十日為止。
進修假應於三日前申請。"""


def held(question, passage):
    choice = select_brackets(question, passage)
    if choice is None:
        return None
    for bracket in (*choice.held, *choice.others):
        assert any(bracket.text in line for line in passage.split("\n"))
        assert bracket.lead_in is None or bracket.lead_in in passage
    return [bracket.text for bracket in choice.held]


def outcomes(question, passage):
    """The capital letters that the test passages use as outcomes."""
    texts = held(question, passage)
    return None if texts is None else "".join(text[text.index("@") + 1] for text in texts)


def listed(*conditions):
    return "\n".join(f"- {condition}: plan @{name}" for name, condition in zip("ABCDE", conditions, strict=False))


def table(header, *rows):
    lines = [f"| {row} | @{name} |" for name, row in zip("ABCDE", rows, strict=False)]
    return "\n".join([f"| {header} | Plan |", "| --- | --- |", *lines])


def test_holds_one_list_item_with_its_lead_in():
    lead_in, *items, _ = STUDY_LEAVE.split("\n")
    choice = select_brackets("我年資 3 年 10 個月，進修假有幾天？", STUDY_LEAVE)
    assert choice.held == (Bracket(items[1], lead_in),)
    assert [bracket.text for bracket in choice.others] == [items[0], items[2], items[3]]


@pytest.mark.parametrize(
    ("question", "markers"),
    [
        ("到職半年", "一"),
        ("到職五個月", ""),
        ("做了一年有幾天", "一"),
        ("快兩年了", "一"),
        ("差一個月滿四年", "二"),
        ("四年還差兩個月", "二"),
        ("四年不到", "二"),
        ("年資3、4年", "二三"),
        ("剛好四年", "三"),
        ("四年又一天", "三"),
        ("年資二十年", "四"),
        ("十幾年了", "四"),
        ("到職 400 天", "一"),
        ("年資二到四年", "二"),
        ("我45歲，年資5年，想請6個月", "三"),
        ("年資5年，一年有幾天？", "三"),
        ("干了5年，还有1年退休", "三"),
        ("I have worked here for two and a half years", "二"),
        ("one day short of 2 years", "一"),
    ],
)
def test_ways_of_giving_a_length_of_service(question, markers):
    assert "".join(text[0] for text in held(question, STUDY_LEAVE)) == markers


@pytest.mark.parametrize(
    "question",
    [
        "進修假有幾天？",
        "進修假一年有幾天？",
        "How many days do I get a year?",
        "我想請六天",
        "我想請八個月",
        "12天夠嗎",
        "2024年3月5日到職",
        "你好，2020年到職",
        "第4條說什麼",
        "學費3000元",
        "我30歲",
    ],
)
def test_a_question_with_nothing_to_compare(question):
    assert held(question, STUDY_LEAVE) is None


@pytest.mark.parametrize(
    ("conditions", "at_three"),
    [
        (("未滿三年", "三年以上"), "B"),
        (("不足3年", "满3年"), "B"),
        (("三年以下", "超過三年"), "A"),
        (("三年以內", "逾三年"), "A"),
        (("未逾三年", "超過三年以上"), "A"),
        (("3年（含）以下", "3年以上（不含）"), "A"),
        (("3（不含）年以下", "3年（含3年）以上"), "B"),
        (("1年以上，未滿3年", "3年以上，未滿5年"), "B"),
        (("满1年但不满3年", "满3年"), "B"),
        (("< 3 years", "≥ 3 years"), "B"),
        (("≦3年", "＞3年"), "A"),
        (("1年≤年資<3年", "3年≤年資<5年"), "B"),
        (("up to 3 years", "more than 3 years"), "A"),
        (("3 years or less", "over 3 years"), "A"),
        (("no more than 3 years", "longer than 3 years"), "A"),
        (("under three years", "3+ years"), "B"),
        (("at least 1 but less than 3 years", "at least 3 but less than 5 years"), "B"),
        (("more than 1 year and up to 3 years", "more than 3 years"), "A"),
        (("1 to less than 3 years", "3 years and above"), "B"),
        (("between 1 and 3 years", "3 years or more"), "B"),
        (("1-3 years", "more than 3 years"), "A"),
        (("1～3年（含）", "3～5年"), "A"),
        (("3年（含）以下", "3年以上"), "A"),
        (("1年<X≤3年", "X>3年"), "A"),
        (("3 or fewer years", "4 or more years"), "A"),
        (("less than three (3) years", "three (3) to five (5) years"), "B"),
        (("1–3 years", "3–5 years"), "BA"),
        (("三年以下", "三年以上"), "BA"),
        (("滿一年", "滿三年", "滿六年"), "B"),
        (("滿六年", "滿三年", "滿一年"), "B"),
        (("after 1 year", "after 3 years", "after 6 years"), "B"),
        (("未滿一年", "未滿三年", "未滿六年"), "C"),
        (("up to 1 year", "up to 3 years", "up to 6 years"), "B"),
        (("1 year", "3 years", "5 years"), "B"),
    ],
)
def test_the_boundary_goes_where_the_words_put_it(conditions, at_three):
    assert outcomes("3 years", listed(*conditions)) == at_three
    assert outcomes("36個月", table("Tenure", *conditions)) == at_three


@pytest.mark.parametrize(
    ("question", "conditions", "expected"),
    [
        ("出差4天補助多少", ("3天以內", "超過3天"), "B"),
        ("出差一個月補助多少", ("15天以內", "超過15天"), "B"),
        ("$1.2M of sales", ("under $50,000", "$50,000 or more"), "B"),
        ("50k in sales", ("under $50,000", "$50,000 or more"), "B"),
        ("a 900 pound loan", ("up to £1,000", "over £1,000"), "A"),
        ("每台4萬元，共12萬元", ("10萬元以下", "超過10萬元"), "B"),
        ("after a decade", ("under 10 years", "10 years or more"), "B"),
        ("干了俩年", ("不满3年", "满3年"), "A"),
        ("2 年 12 個月", ("未滿3年", "滿3年"), "B"),
        ("in my 3rd year", ("under 3 years", "3 years or more"), "A"),
        ("進公司第四年", ("未滿3年", "滿3年"), "B"),
        ("第4次遲到", ("3次以內", "4次以上"), "B"),
        ("遲到45分", ("未滿30分鐘", "30分鐘以上"), "B"),
        ("遲到一小時有什麼處罰", ("未滿30分鐘", "30分鐘以上"), "B"),
        ("月薪2w", ("1萬元以下", "超過1萬元"), "B"),
        ("a flight of 10h30m", ("up to 10 hours", "over 10 hours"), "B"),
        ("年資壹年", ("未滿1年", "滿1年"), "B"),
        ("明年就滿五年", ("未滿5年", "滿5年"), "A"),
        ("考核分數85", ("未達80分", "80分以上"), "B"),
        ("我今年65", ("未滿65歲", "年滿65歲"), "B"),
    ],
)
def test_everyday_ways_of_giving_a_quantity(question, conditions, expected):
    assert outcomes(question, listed(*conditions)) == expected


@pytest.mark.parametrize("joint", ["\n", ""])
def test_a_circled_number_is_no_part_of_the_bound(joint):
    assert outcomes("12人", joint.join(["①10人以下，@A 2000元；", "②11-30人，@B 5000元；"])) == "B"


def test_articles_can_be_brackets():
    assert outcomes("4天", "第一条 不超过3天的，@A 100元。\n第二条 超过3天的，@B 80元。") == "B"


def test_conditions_that_stand_alone_are_judged_in_any_order():
    labels = ["三、滿六年", "交接", "一、滿一年", "二、滿三年"]
    assert judge_labels("年資四年", labels) == {"一、滿一年": False, "二、滿三年": True, "三、滿六年": False}
    assert judge_labels("年資四年", ["滿六年", "交接"]) == {}
    assert not is_label("- Under 2 years: 10 days")


def test_the_subject_is_what_the_quantity_leaves():
    assert subject_of("年資3年婚假幾天") == "婚假幾天"


def test_whole_number_ranges_count_completed_years():
    passage = listed("0-2 years", "3-5 years", "8+ years")
    assert outcomes("2 years 10 months", passage) == "A"
    assert outcomes("7 years", passage) == ""


def test_holds_both_neighbours_when_rounding_or_the_calendar_decides():
    assert outcomes("3.5 days", listed("1-3 days", "4-7 days")) == "BA"
    assert sorted(outcomes("90 days", listed("under 3 months", "3 months or more"))) == ["A", "B"]


def test_says_nothing_between_two_milestones():
    assert outcomes("7 years", listed("5 years", "10 years")) is None


@pytest.mark.parametrize(
    ("question", "passage", "expected"),
    [
        ("年資四年", table("年資（年）", "0-2", "3-5", "6 以上"), "B"),
        ("年資一年半", table("年資（月）", "未滿 12", "12-23", "24+"), "B"),
        ("採購 80,000 元", table("金額（萬元）", "5 以下", "5-10", "超過 10"), "B"),
        ("買 6000 的螢幕", table("金額", "NT$5,000 以下", "NT$5,001～20,000"), "B"),
        ("US$6,000", table("金額", "NT$5,000 以下", "NT$5,001～20,000"), None),
        ("5 years", table("From (years) | To (years)", "0 | 2", "3 | 5", "6 | —"), "B"),
        ("9 years", table("From (years) | To (years)", "0 | 2", "3 | 5", "6 | "), "C"),
        ("3 years", table("At least (years) | But less than", "1 | 3", "3 | 5"), "B"),
        ("4年", table("年資滿（年）", "1", "3", "5"), "B"),
        ("我是七職等", table("職等", "1-4", "5-8", "9 以上"), "B"),
        ("I'm grade 2", table("Grade", "1", "2", "3"), "B"),
        ("I am 52", table("Age", "Under 40", "40-54 years", "55+"), "B"),
        ("有 30 人", table("序號 | 人數", "1 | 29 人以下", "2 | 30 人以上"), "B"),
        ("grade 6, 1 year", table("Grade | Years", "1-4 | <3", "1-4 | 3+", "5-8 | <3", "5-8 | 3+"), "C"),
        ("住宿 2500 元", table("城市 | 上限", "甲市 | 2000 元以內", "乙市 | 3000 元以內"), None),
        ("10天", table("年資 | 天數", "未滿3年 | 10天", "3年以上 | 12天"), None),
    ],
)
def test_tables(question, passage, expected):
    assert outcomes(question, passage) == expected


def test_a_row_comes_with_the_header():
    choice = select_brackets("3 km", table("Distance", "under 5 km", "5 km or more"))
    assert choice.held == (Bracket("| under 5 km | @A |", "| Distance | Plan |"),)


@pytest.mark.parametrize(
    ("question", "passage", "text", "lead_in"),
    [
        (
            "司龄6年",
            "员工司龄满2年不满5年的，疗养假2天；满5年不满8年的，疗养假4天；满8年的，疗养假6天。",
            "满5年不满8年的，疗养假4天；",
            "员工司龄",
        ),
        (
            "评了3级",
            "技能津贴标准为：二级技师每月300元，三级技师每月200元，四级技师每月100元。",
            "三级技师每月200元，",
            "技能津贴标准为：",
        ),
        (
            "租约两年",
            "租期半年以上不满两年的，押金不得超过一个月；租期两年以上的，押金不得超过三个月。",
            "租期两年以上的，押金不得超过三个月。",
            None,
        ),
        (
            "I've been here 6 years",
            "Staff earn 8 days after 1 year, 12 days after 4 years, and 18 days after 9 years.",
            "12 days after 4 years,",
            "Staff earn",
        ),
        (
            "a $700 chair",
            "A team lead approves orders under $500. A director approves orders of $500 or more.",
            "A director approves orders of $500 or more.",
            None,
        ),
        (
            "18 months of service",
            "Notice is at least 1 month for service under 2 years; it is at least 3 months for 2 years or more.",
            "Notice is at least 1 month for service under 2 years;",
            None,
        ),
        (
            "a $30 lunch",
            "No receipt is needed for expenses of $25 or less. Expenses over $25 need a receipt.",
            "Expenses over $25 need a receipt.",
            None,
        ),
        ("年資4年", "未滿3年 7天 3年以上未滿5年 10天 5年以上 14天", "3年以上未滿5年 10天", None),
        ("請假五天", "請假三日以內由組長核准，超過三日由經理核准。", "超過三日由經理核准。", "請假"),
    ],
)
def test_running_sentences(question, passage, text, lead_in):
    assert select_brackets(question, passage).held == (Bracket(text, lead_in),)


def test_each_group_is_judged_alone_and_the_one_asked_about_comes_first():
    passage = (
        "健檢補助：\n1. 滿一年者，一千元。\n2. 滿三年者，二千元。\n"
        "旅遊補助：\n1. 滿二年者，五千元。\n2. 滿六年者，九千元。"
    )
    assert held("年資四年的旅遊補助", passage) == ["1. 滿二年者，五千元。", "2. 滿三年者，二千元。"]


def test_an_earlier_step_still_holds_when_it_grants_what_was_asked_about():
    passage = "1. 滿一年者，得申請宿舍。\n2. 滿三年者，得申請外派。"
    assert "1. 滿一年者，得申請宿舍。" in held("年資五年能住宿舍嗎", passage)


@pytest.mark.parametrize(
    ("question", "passage"),
    [
        ("年資四年", "服務滿三年者，得申請外派。"),
        ("年資三十年", "符合下列之一者得申請榮退：\n一、服務十二年以上者。\n二、服務二十二年以上者。"),
        ("請假二十天", "1. 志工假十日以內，給全薪。\n2. 照顧假三十日以內，給半薪。"),
        ("過了12天", "申請人在10日內補件；人資在20日內回覆。"),
        ("罰五千元", "初犯處一千元以上三千元以下罰款；再犯處三千元以上九千元以下罰款。"),
        ("年資四年", "服務逾八年者另發獎章；未滿三個月者不列入考核。"),
        ("年資四年", "畸零年資未滿半年者，以半年計；滿半年者，以一年計。"),
        ("10 days", "You can use up to 4 days to move house, and up to 12 days to volunteer."),
        ("我是三級", "本辦法適用於第二級、第三級、第四級實驗室。"),
        ("年資兩個月", "1. 七天以內：組長核准\n2. 超過七天：經理核准"),
        ("年資四年", ""),
        ("年資四年", STUDY_LEAVE * 200),
    ],
)
def test_thresholds_that_are_not_brackets(question, passage):
    assert held(question, passage) is None


LOW_END_INCLUDED = [
    "{}個月以上未滿{}個月",
    "{}個月以上{}個月未滿",
    "满{}个月不满{}个月",
    "at least {} but under {} months",
]
HIGH_END_INCLUDED = ["超過{}個月至{}個月", "逾{}個月未逾{}個月", "more than {} months but not more than {} months"]


@settings(derandomize=True, deadline=None)
@given(
    edges=st.lists(st.integers(2, 400), min_size=4, max_size=4, unique=True).map(sorted),
    wording=st.sampled_from(LOW_END_INCLUDED + HIGH_END_INCLUDED),
    layout=st.sampled_from(["list", "table", "sentence"]),
    edge=st.integers(0, 3),
    step=st.integers(-1, 1),
    asking=st.sampled_from(["年資{}年{}個月", "{} years and {} months of service"]),
)
def test_exactly_the_right_bracket_holds_at_every_boundary(edges, wording, layout, edge, step, asking):
    ranges = [(edges[at], edges[at + 1]) for at in range(3)]
    conditions = [wording.format(low, high) for low, high in ranges]
    passage = {
        "list": listed(*conditions),
        "table": table("Tenure", *conditions),
        "sentence": "；".join(f"{c}，plan @{name}" for name, c in zip("ABC", conditions, strict=True)),
    }[layout]
    months = edges[edge] + step
    inside = [low <= months < high if wording in LOW_END_INCLUDED else low < months <= high for low, high in ranges]
    expected = "".join(name for name, holds in zip("ABC", inside, strict=True) if holds)
    assert outcomes(asking.format(*divmod(months, 12)), passage) == expected


PIECES = [
    "0",
    "1年",
    "3",
    "五年",
    "以上",
    "未滿",
    "滿",
    "-",
    "|",
    "| --- |",
    "\n",
    "；",
    "，",
    "：",
    "者",
    "七日",
    "一、",
    " ",
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_jumble_gives_verbatim_text_or_nothing(passage):
    choice = select_brackets("年資3年", passage)
    assert choice is None or not set(choice.held) & set(choice.others)
    assert all(text in passage for text in held("年資3年", passage) or [])
