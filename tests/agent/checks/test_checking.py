import pytest

from sopdesk import Reset
from tests.support.asking import ANSWER, QUESTION, SEARCH, cite, events_of, every_provider, shown_text
from tests.support.checking import checked
from tests.support.fake_models import say

PASSAGES = {
    "請假辦法 > 第 38 條": "依下列規定給予特別休假：\n"
    "一、六個月以上一年未滿者，三日。\n二、一年以上二年未滿者，七日。\n"
    "三、二年以上三年未滿者，十日。\n四、三年以上五年未滿者，每年十四日。\n"
    "五、五年以上十年未滿者，每年十五日。\n六、十年以上者，每一年加給一日，加至三十日為止。",
    "Travel policy 2026 > 4.2 Hotels": "A hotel costs at most NT$3,500 a night. Claim within two weeks.",
    "Leave > 3.1 Annual leave": "| Service | Days |\n| --- | --- |\n| Less than 3 years | 12 |\n| 3-5 years | 16 |",
    "請假辦法 > 第 4 條": "普通傷病假一年內未超過三十日部分，工資折半發給。",
    "加班辦法 > 第 2 條": "前二小時加給三分之一。未休假按日薪 300% 發給。婚假工資照給。核心時間 10:00 至 16:00。",
    "Contacts": "Write to hr2@example.com or see https://example.com/99.",
}
ENGLISH = "I have worked here for 2 years. How much leave do I get?"


@pytest.fixture
def faults(encoders):
    return lambda answer, question=QUESTION, **options: checked(encoders, PASSAGES, answer, question, **options)


@pytest.mark.parametrize(
    "answer",
    [
        "10 days [1]",
        "您年資 2 年 10 個月（34 個月），屬於「二年以上三年未滿」，有 **10 天**。[1]",
        "依《請假辦法》第 38 條第 1 項第 3 款（第 7 頁），十日。[1]",
        "1. 您有十日。[1]\n2. 請一次申請。\n\n### 3. 注意\n**4.** 有兩件事要留意。",
        "截至 2026 年 3 月 9 日（2026-03-09），您一年有 10 天。[1]",
        "您有 10 天；滿三年後為 14 天。[1]",
        "滿三年才有 14 天，您目前是 10 天。[1]",
        "10 天，不是 14 天。[1]",
        "> 三、二年以上三年未滿者，十日。 [1]",
        "Under 4.2 of hr-2026-v3.pdf (Travel policy 2026, p. 7), 3500 dollars a night, claimed within 14 days [2].",
        "Sections 4.2 and 3.1 apply: NT$3,500 [2]. Write to hr2@example.com or see https://example.com/99 [6].",
        "病假 30 天內給 50% 工資。[4]",
        "Under Article 38(1)(3), 2.8 years give 10 days [^1].",
        "Not 14 days yet: you get 10 days [Source 1].",
        "要有 14 天，年資須滿 3 年。您目前是 10 天【1†source】。",
        "您去年是 7 天，今年是 10 天。[1]",
        "加給三分之一，即 1.34 倍；未休假給 3 倍；婚假給 100% 工資。下午 4 點前須在線。[5]",
    ],
)
def test_no_false_alarm(faults, answer):
    assert faults(answer) == []


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        ("十日。[1][9]", "unknown_citation"),
        ("您有 11 天。[1]", "unsupported_figure"),
        ("您有一天。[2]", "unsupported_figure"),
        ("您有 10 天。", "unsupported_figure"),
        ("您有 10 天。[2]", "unsupported_figure"),
        ("您有 38 天。[1]", "unsupported_figure"),
        ("您有 5 天。[1]", "unsupported_figure"),
        ("NT$35,000 a night [2]", "unsupported_figure"),
        ("US$3,500 a night [2]", "unsupported_figure"),
        ("Claim within one week [2].", "unsupported_figure"),
        ("請於一個月內申請。[2]", "unsupported_figure"),
        ("加給二分之一。[5]", "unsupported_figure"),
        ("病假給三成工資。[4]", "unsupported_figure"),
        ("您有 14 天。[1]", "wrong_bracket"),
        ("You get up to fourteen days [1].", "wrong_bracket"),
        ("您的年資快三年，有 14 天。[1]", "wrong_bracket"),
        ("您有七日。[1]", "wrong_bracket"),
        ("> 四、三年以上五年未滿者，每年十四日。 [1]", "wrong_bracket"),
    ],
)
def test_faults(faults, answer, code):
    assert faults(answer) == [code]


def test_brackets_in_a_table(faults):
    assert faults("12 days a year [3].", ENGLISH) == []
    assert faults("16 days a year [3].", ENGLISH) == ["wrong_bracket"]
    assert faults("With less than 3 years you get 16 days [3].", ENGLISH) == ["wrong_bracket"]


def test_a_figure_outside_every_bracket(faults):
    question = "我年資 3 個月，有特休嗎？"
    assert faults("還沒有，滿六個月才有 3 天。[1]", question) == []
    assert faults("您有 3 天。[1]", question) == ["wrong_bracket"]


def test_a_bracket_may_build_on_the_one_before(faults):
    question = "我年資 12 年，特休幾天？"
    assert faults("以 15 日為基礎，每年加 1 日，共 18 日。[1]", question, computed="18") == []
    assert faults("您有 15 日。[1]", question) == ["wrong_bracket"]


def test_a_computed_figure_may_be_rounded(faults):
    assert faults("加班費是 201 元，即 200.67 元。", computed="200.666667") == []
    assert faults("加班費是 210 元。", computed="200.666667") == ["unsupported_figure"]


@pytest.mark.parametrize(
    "expression", ["months_between(2023-05-01, today())", "years_between('2023-5-1', today())", "today() - 2023-05-01"]
)
def test_years_of_service_from_the_calculator(faults, expression):
    question = "我 2023 年 5 月 1 日到職，有幾天特休？"
    assert faults("您年資 2 年 10 個月，有 10 天。[1]", question, expression=expression) == []
    assert faults("您有 14 天。[1]", question, expression=expression) == ["wrong_bracket"]


def test_the_calculator_does_not_vouch_for_a_wrong_figure(faults):
    question = "我年資 2 年 10 個月，已休 3 天，還剩幾天？"
    assert faults("還剩 7 天。[1]", question, expression="10 - 3") == []
    assert faults("還剩 11 天。[1]", question, expression="14 - 3") == ["wrong_bracket"]
    assert faults("您有 21 天。[1]", expression="21") == ["unsupported_figure"]
    assert faults("36,000 元除以 30 天和 8 小時是 150 元。", "月薪 36,000 元的時薪？", expression="36000/30/8") == []
    assert faults("10 天。[1]", expression="5000-20-10 - 3000-40-10") == []


def test_years_of_service_from_an_earlier_question(faults):
    earlier = {"earlier_questions": ["我年資 2 年 10 個月，婚假有幾天？"]}
    assert faults("10 天。[1]", "那特休呢？", **earlier) == []
    assert faults("14 天。[1]", "那特休呢？", **earlier) == ["wrong_bracket"]
    assert faults("最多 30 天。[1]", "特休最多幾天？", **earlier) == []


def test_a_follow_up_without_a_search_is_held_to_the_earlier_passage(model_desk, fake):
    desk = model_desk()
    fake.play(SEARCH, ANSWER)
    first = desk.ask(QUESTION)
    fake.play(say("也是 10 天。"), say("14 天。[1]"))
    answer = desk.ask("那 4 年呢？", conversation_id=first.conversation_id)
    assert (answer.answer, answer.warnings) == ("14 天。[1]", [])
    assert answer.citations[0].quote == "四、三年以上五年未滿者，每年十四日。"


def test_a_follow_up_is_held_to_its_own_figure(faults):
    earlier = {"earlier_questions": [QUESTION], "earlier_answers": ["您有 10 天。[1]"]}
    assert faults("14 天，而 2 年 10 個月是 10 天。[1]", "那 4 年呢？", **earlier) == []
    assert faults("10 天。[1]", "那 4 年呢？", **earlier) == ["wrong_bracket"]
    assert faults("如前所述是 10 天。", "謝謝", **earlier) == []


@every_provider
def test_the_model_gets_one_chance_to_mend(model_desk, fake, provider):
    fake.play(SEARCH, cite("您有 14 天。[{n}]"), ANSWER)
    events = events_of(model_desk(provider).ask_stream(QUESTION))

    assert Reset() in events
    assert (shown_text(events), events[-1].warnings) == ("您有 10 天特休。[1]", [])
    assert "三、二年以上三年未滿者，十日。" in fake.requests[-1].prompts[-1]


def test_an_answer_about_a_code_cites_the_document_that_has_it(encoders):
    texts = {"Courses": "The safety course takes 2 weeks.", "Gear": "Gloves P-07 are replaced after 3 months."}
    question, apart = "When is P-07 replaced?", {"documents": {"Gear": "gear.md"}}
    assert checked(encoders, texts, "After 2 weeks. [1]", question, **apart) == ["unsupported_claim"]
    assert checked(encoders, texts, "P-07 is replaced after 3 months. [2]", question, **apart) == []
