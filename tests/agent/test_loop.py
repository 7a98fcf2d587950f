import asyncio
import json

import pytest

from sopdesk import Answer, Delta, Reset, Started, Step, Upload
from sopdesk.agent.prompt import DATA_NOTICE
from sopdesk.errors import NotFoundError
from tests.support.asking import ANSWER, QUESTION, SEARCH, cite, codes, events_of, every_provider, shown_text
from tests.support.fake_models import Reply, call, say


@every_provider
def test_search_then_calculate(model_desk, fake, provider):
    fake.play(
        call("search_docs", query="hotel"),
        call("calculator", expression="3500 * 3"),
        cite("Up to NT$3500 a night [{n}], so NT$10,500 for 3 nights.", "3,500"),
    )
    answer = model_desk(provider).ask("What may 3 nights in a hotel cost?")

    assert (answer.status, answer.stop_reason, answer.warnings) == ("answered", None, [])
    assert answer.answer == "Up to NT$3500 a night [1], so NT$10,500 for 3 nights."
    assert [step.tool for step in answer.steps] == ["search_docs", "calculator"]
    assert fake.requests[-1].results[-1]["data"]["result"] == "10500"
    assert [(c.document, c.quote) for c in answer.citations] == [
        ("travel.md", "A hotel costs at most NT$3,500 a night.")
    ]
    assert answer.usage.model_dump() == {"requests": 3, "input_tokens": 300, "output_tokens": 30, "cached_tokens": 120}


@every_provider
def test_two_searches_in_one_turn(model_desk, fake, provider):
    both = Reply(calls=(("search_docs", {"query": "特別休假"}), ("search_docs", {"query": "hotel"})))
    fake.play(both, lambda a: say(f"住宿 3,500 元[{a.number_of('3,500')}]，特休十日[{a.number_of('十日')}]。"))
    answer = model_desk(provider).ask(QUESTION)

    assert [step.arguments["query"] for step in answer.steps] == ["特別休假", "hotel"]
    assert answer.answer == "住宿 3,500 元[1]，特休十日[2]。"
    assert [citation.document for citation in answer.citations] == ["travel.md", "leave.md"]
    assert [result["notice"] for result in fake.requests[-1].results] == [DATA_NOTICE] * 2


@every_provider
def test_no_tool_at_all(model_desk, fake, provider):
    desk = model_desk(provider)
    answer = desk.ask("Hi")

    assert (answer.status, answer.answer, answer.steps, answer.warnings) == ("answered", "Hello.", [], [])
    [asked] = fake.requests
    assert asked.tools == ["search_docs", "calculator"]
    assert f"{desk.settings.today()}" in asked.system


@every_provider
def test_the_stream_adds_up_to_the_answer(model_desk, fake, provider):
    fake.play(Reply("我查一下。", SEARCH.calls), ANSWER)
    events = events_of(model_desk(provider).ask_stream(QUESTION))

    assert list(dict.fromkeys(map(type, events))) == [Started, Delta, Reset, Step, Answer]
    assert shown_text(events) == events[-1].answer == "您有 10 天特休。[1]"


@every_provider
def test_a_follow_up_sees_the_earlier_exchange_and_may_cite_it(model_desk, fake, provider):
    desk = model_desk(provider)
    fake.play(SEARCH, ANSWER, say("是的，年資 2 年 10 個月是十日。[1]"))
    first = desk.ask(QUESTION)
    second = desk.ask("確定嗎？", conversation_id=first.conversation_id)

    asked = fake.requests[2]
    assert (asked.prompts, asked.answers, asked.results) == ([QUESTION, "確定嗎？"], [first.answer], [])
    assert second.warnings == [] and first.citations[0].quote in second.citations[0].quote


def test_a_conversation_belongs_to_its_user(model_desk):
    desk = model_desk()
    amy, bob = (desk.with_key(desk.keys.create(name).key) for name in ("amy", "bob"))
    conversation = amy.ask("Hi").conversation_id
    for other in (bob, desk):
        with pytest.raises(NotFoundError):
            other.ask("Hi", conversation_id=conversation)


def test_not_found_and_uncited_answers_are_marked(model_desk, fake):
    desk = model_desk()
    fake.play(SEARCH, say("[not_found] 文件沒有提到。"), SEARCH, say("可以休假。"))
    missing, uncited = desk.ask("羅馬那座教堂的天花板是誰畫的？"), desk.ask(QUESTION)
    assert (missing.status, missing.answer) == ("not_found", "文件沒有提到。")
    assert codes(uncited) == ["uncited", "withheld"]
    fake.play(SEARCH, say("[not_found] 文件沒有提到。"))
    near = desk.ask("可以帶狗上班嗎？")
    assert near.status == "not_found" and near.answer.startswith("我無法確定答案。") and not near.is_sure


@pytest.mark.parametrize(("sure_from", "lead"), [(0.3, "請先核對來源"), (1, "不一定適用")])
def test_what_a_model_overlooks_is_shown_with_the_searchs_own_doubt(model_desk, fake, sure_from, lead):
    fake.play(SEARCH, say("[not_found] 文件沒有提到。"))
    answer = model_desk(sure_from=sure_from).ask(QUESTION).answer
    assert "沒有提到" not in answer and lead in answer and "十日" in answer


@every_provider
def test_retrieve_first_offers_no_tools(model_desk, fake, provider):
    fake.play(ANSWER)
    answer = model_desk(provider, retrieve_first=True).ask(QUESTION)

    [asked] = fake.requests
    assert asked.tools == [] and f"\n\nQuestion: {QUESTION}\n\n" in asked.prompts[0]
    assert json.loads(asked.prompts[0].partition("\n")[0])["notice"] == DATA_NOTICE
    assert [step.tool for step in answer.steps] == ["search_docs"]
    assert (answer.citations[0].quote, answer.warnings) == ("三、二年以上三年未滿者，十日。", [])


def test_ask_works_inside_a_running_event_loop(model_desk):
    async def as_in_a_notebook():
        return model_desk().ask("Hi")

    assert asyncio.run(as_in_a_notebook()).answer == "Hello."


def test_a_denial_that_cites_the_very_rule_is_withheld(model_desk, fake):
    fake.play(SEARCH, cite("[not_found] [{n}] 文件沒有提到這個年資的天數。"))
    answer = model_desk().ask(QUESTION)
    assert (answer.status, "withheld" in codes(answer)) == ("answered", True)
    assert "十日" in answer.answer and "沒有提到" not in answer.answer


def test_an_unsure_answer_also_shows_the_near_passages_that_it_passes_over(model_desk, fake):
    desk, question = model_desk(retrieve_first=True, sure_from=1), "Is there free parking at the hotel?"
    desk.ingest(Upload("cars.md", b"# Cars\n\nParking at a customer's site is refunded."))
    fake.play(cite("A hotel costs at most NT$3,500 a night. [{n}]", "3,500"))
    answer = desk.ask(question)
    assert not answer.is_sure and "Parking at a customer's site" in answer.answer
    assert answer.answer.count("3,500") == 1


@pytest.mark.parametrize("said", ["The leave year starts on 1 April. [{n}]", "[{n}] The leave year starts on 1 April."])
def test_a_citation_quotes_the_sentence_that_its_claim_rests_on(model_desk, fake, said):
    rule = "The leave year runs from 1 April to 31 March."
    text = f"# Holidays\n\n{rule} Book it thus:\n\n- Ask in the first month of the year.\n- Wait for approval."
    (desk := model_desk(retrieve_first=True)).ingest(Upload("holidays.md", text.encode()))
    fake.play(cite(said, "1 April"))
    assert rule in desk.ask("What is the first month for holidays?").citations[0].quote


def test_an_answer_that_is_marked_not_found_says_so_in_its_text(model_desk, fake):
    fake.play(SEARCH, cite("您有 10 天特休。[{n}][not_found]"))
    answer = model_desk().ask(QUESTION)
    assert answer.status == "not_found" and answer.answer.startswith("我無法確定")


def test_steps_that_an_answer_leaves_out_are_quoted_below_it(model_desk, fake):
    steps = ["Press the emergency stop.", "Call a first aider.", "Tell the safety office."]
    text = "# Accident procedure\n\n" + "\n\n".join(f"## Step {n}\n\n{each}" for n, each in enumerate(steps, 1))
    (desk := model_desk(retrieve_first=True)).ingest(Upload("accident.md", text.encode()))
    fake.play(cite("Press the emergency stop. [{n}]", steps[0]))
    assert [each.quote for each in desk.ask("What are the steps of the accident procedure?").citations] == steps
