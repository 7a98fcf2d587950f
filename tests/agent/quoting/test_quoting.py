import pytest

from sopdesk.answering.small_talk import is_small_talk
from tests.support.documents import write

RULES = {
    "notice.md": "# Resigning\n\nThe notice you must give depends on your service:\n\n"
    "- Less than 2 years: 2 weeks\n- At least 2 years but less than 5 years: 4 weeks\n- 5 years or more: 8 weeks\n",
    "采购.txt": "采购办法\n\n第一条 采购金额不满5000元的，由组长审批；"
    "5000元以上不满2万元的，由经理审批；2万元以上的，由总经理审批。",
    "聚餐.md": "# 部門聚餐\n\n| 人數 | 補助 |\n|---|---|\n| 5 至 9 人 | 4,000 元 |\n| 10 至 19 人 | 9,000 元 |\n",
    "parental.md": "# Parental leave\n\n- Less than 1 year of service\n  - 4 weeks at full pay\n"
    "- 1 year of service or more\n  - 10 weeks at full pay\n",
    "severance.md": "# Severance\n\n## Under 3 years\n\nYou receive one month's salary.\n\n"
    "## 3 years or more\n\nYou receive two months' salary.\n",
    "awards.md": "# Service awards\n\n"
    + "".join(f"## After {years} years\n\nA ${years}00 voucher.\n\n" for years in (2, 3, 5, 10, 15, 20)),
    "疗养假.txt": "疗养假办法\n"
    + "".join(
        f"第{n}条 员工累计工作{bracket}的，每年可以享受疗养假{days}天，"
        "休假期间工资照常发放，由所在部门根据业务统筹安排。\n"
        for n, bracket, days in (("一", "不满十年", "二"), ("二", "已满十年", "六"))
    ),
    "久任假.md": "# 久任假\n\n| 年資 | 久任假 |\n|---|---|\n| 未滿3年 | 4日 |\n| 3年以上 | 7日 |\n",
    "婚假.txt": "員工婚假八日，工資照給。",
    "parking.md": "# Parking\n\nVisitors park on level B2 [2] and register at the gate.",
}


@pytest.fixture(scope="module")
def rules(open_desk, tmp_path_factory):
    with open_desk(tmp_path_factory.mktemp("home")) as desk:
        desk.ingest(write(tmp_path_factory.mktemp("docs"), RULES))
        yield desk


def quotes(answer):
    return [citation.quote for citation in answer.citations]


def test_only_the_bracket_is_quoted_with_its_lead_in(handbook):
    answer = handbook.ask("我年資 2 年 10 個月，特休可以休幾天？")
    assert (answer.status, answer.model, answer.warnings) == ("answered", "quoting", [])
    assert quotes(answer) == ["三、滿二年、未滿三年：十日。"]
    assert "按年資核給" in answer.answer and answer.answer.endswith("十日。 [1]") and "七日" not in answer.answer
    assert [step.tool for step in answer.steps] == ["search_docs"]


@pytest.mark.parametrize(
    ("question", "quote"),
    [
        ("How much notice do I give after 23 months?", "- Less than 2 years: 2 weeks"),
        ("How much notice do I give after 2 years?", "- At least 2 years but less than 5 years: 4 weeks"),
        ("我做了五年，辭職要提早多久說？", "- 5 years or more: 8 weeks"),
        ("采购五千元的东西由谁审批？", "5000元以上不满2万元的，由经理审批；"),
        ("十個人聚餐補助多少？", "| 10 至 19 人 | 9,000 元 |"),
        ("Parental leave with 2 years of service?", "- 10 weeks at full pay"),
        ("How much severance after 11 months?", "You receive one month's salary."),
        ("What service award after 18 years?", "A $1500 voucher."),
        ("工作3年疗养假几天", RULES["疗养假.txt"].split("\n")[1]),
    ],
)
def test_brackets_in_lists_sentences_and_tables(rules, question, quote):
    assert quotes(rules.ask(question)) == [quote]


def test_a_bracket_of_another_rule_is_not_the_answer(rules):
    answer = rules.ask("我年資3年，婚假幾天")
    assert quotes(answer)[0] == "員工婚假八日，工資照給。" and "7日" not in answer.answer


@pytest.mark.parametrize("question", ["How many days of bereavement leave after 3 years?", "年資3年，喪假幾天？"])
def test_a_bracket_does_not_answer_for_a_subject_the_documents_lack(rules, question):
    answer = rules.ask(question)
    assert not answer.is_sure and answer.confidence < 0.2  # near the bar for not_found, where processors differ


def test_a_quantity_outside_every_bracket_gets_none_of_them(rules):
    answer = rules.ask("三個人的部門聚餐補助多少？")
    assert answer.status == "not_found" and "4,000" not in answer.answer


def test_a_bracket_that_was_not_worked_out_comes_with_a_caution(rules):
    assert "could not tell which" in rules.ask("I was hired before 2019. How much notice must I give?").answer
    assert quotes(rules.ask("I joined in March 2019. How much notice must I give?")) == ["- 5 years or more: 8 weeks"]
    assert "could not tell which" not in rules.ask("How much notice must I give after 7 years?").answer


def test_quotes_are_verbatim_and_know_their_page(handbook):
    answer = handbook.ask("平日加班費怎麼算？")
    assert 1 <= len(answer.citations) <= 3 and answer.citations[0].page
    for citation in answer.citations:
        assert citation.quote in handbook.documents.get(citation.document_id).text


def test_a_documents_own_brackets_are_not_citations(rules):
    assert quotes(rules.ask("Where do visitors park?")) == ["Visitors park on level B2 [2] and register at the gate."]


def test_what_the_documents_do_not_say_is_not_found(rules):
    assert rules.ask("Is there a bonus for referring a friend?").status == "not_found"


def test_a_greeting_gets_no_search_and_arithmetic_the_calculator(desk):
    greeting, arithmetic = desk.ask("你好！"), desk.ask("3,500 * 12 等於多少？")
    assert (greeting.status, greeting.steps) == ("answered", [])
    assert [step.tool for step in arithmetic.steps] == ["calculator"] and arithmetic.answer.endswith("= 42000")


def test_a_follow_up_changes_the_quantity(handbook):
    first = handbook.ask("我年資 2 年 10 個月，特休可以休幾天？")
    assert quotes(handbook.ask("那 6 年呢？", conversation_id=first.conversation_id)) == [
        "五、滿五年、未滿十年：每年十五日。"
    ]


def test_a_question_after_a_greeting_is_not_small_talk():
    assert is_small_talk("Hi there, thanks!") and not is_small_talk("你好，婚假幾天？")


@pytest.mark.parametrize("question", ["How do I cook carbonara?", "怎么学吉他？"])
def test_a_question_on_nothing_like_the_documents_is_not_found(handbook, question):
    assert handbook.ask(question).status == "not_found"


def test_a_short_list_comes_whole_under_its_lead_in(handbook):
    assert any("六日" in quote for quote in quotes(handbook.ask("配偶的父母過世喪假幾天")))
    assert [each.quote[0] for each in handbook.ask("平日加班費怎麼算？").citations] == ["平", "一", "二"]
