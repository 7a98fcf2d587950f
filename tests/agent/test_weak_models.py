"""Whatever a model does, the asker gets a checked answer or the quoted rule."""

import json

import pytest

from sopdesk import Delta, Upload
from sopdesk.tools.fitting import tokens_in
from tests.support.asking import ANSWER, QUESTION, SEARCH, cite, codes, events_of, every_provider, shown_text
from tests.support.documents import as_user
from tests.support.fake_models import call, say

RULE = "三、二年以上三年未滿者，十日。"
SICK = Upload(
    "sick.md", b"# Sick leave\n\nSick leave is 30 days a year, at half pay.\n\nSick leave may not be carried over."
)
SEARCH_SICK = call("search_docs", query="sick leave")
DOG = "May I bring my dog to the office?"
INVENTED = say("依法每年有 20 天特休。")
WRITTEN = json.dumps({"name": "search_docs", "arguments": {"query": "特別休假"}}, ensure_ascii=False)


@every_provider
@pytest.mark.parametrize("first", [INVENTED, say("[not_found] 不知道。"), say("可以，特休隨時都能休。")])
def test_the_desk_searches_for_a_model_that_did_not(model_desk, fake, provider, first):
    fake.play(first, ANSWER)
    events = events_of(model_desk(provider).ask_stream(QUESTION))
    answer = events[-1]
    assert (shown_text(events), answer.warnings, answer.citations[0].quote) == ("您有 10 天特休。[1]", [], RULE)
    assert [step.arguments for step in answer.steps] == [{"query": QUESTION}] and answer.confidence > 0.65
    assert fake.requests[-1].answers == [] and "Traditional Chinese" in fake.requests[-1].prompts[-1]


def test_a_calculation_is_no_source(model_desk, fake):
    fake.play(call("calculator", expression="2 * 10"), INVENTED, ANSWER)
    assert [step.tool for step in model_desk().ask(QUESTION).steps] == ["calculator", "search_docs"]


def test_small_talk_arithmetic_and_agents_with_no_documents_get_no_search(model_desk, fake):
    desk = model_desk()
    desk.agents.create("poet", tools=[])
    desk.agents.publish("poet")
    fake.play(say("Hello."), call("calculator", expression="12 * 4"), say("48"), say("Roses are red."))
    answers = [desk.ask("Hello"), desk.ask("12 * 4 = ?"), desk.ask("Write me a poem", agent="poet")]
    assert [(each.answer, each.warnings) for each in answers] == [("Hello.", []), ("48", []), ("Roses are red.", [])]


@pytest.mark.parametrize(
    "text",
    [
        WRITTEN,
        f"我來查詢。\n```json\n{WRITTEN}\n```",
        f"<|tool_call|>[{WRITTEN}]",
        '{"parameters": {"query": "特別休假"}, "name": "search_docs"}',
        json.dumps({"type": "function", "function": {"name": "search_docs", "arguments": '{"query": "特別休假"}'}}),
    ],
)
def test_a_call_written_as_json_is_run_and_never_shown(model_desk, fake, text):
    fake.play(say(text), ANSWER)
    events = events_of(model_desk().ask_stream(QUESTION))
    assert [step.arguments for step in events[-1].steps] == [{"query": "特別休假"}] and events[-1].warnings == []
    assert not [event for event in events if isinstance(event, Delta) and "{" in event.text]


def test_a_written_call_passes_the_usual_guards(model_desk, fake, mailbox):
    mail = {"to": ["hr@example.com"], "subject": "Hi", "body": "Hello"}
    bad = ['{"name": "made up", "arguments": {}}', '{"name": "search_docs", "arguments": {"query": ']
    fake.play(*map(say, bad), say(json.dumps({"name": "send_email", "arguments": mail})))
    answer = model_desk(**mailbox.settings).ask("Mail HR")
    assert [step.result.success for step in answer.steps] == [False, False]
    assert (answer.status, answer.pending_approvals[0].arguments, mailbox.mails) == ("needs_approval", mail, [])


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (cite("您有 21 天。[{n}]"), "unsupported_figure"),
        (cite("您有 14 天。[{n}]"), "wrong_bracket"),
        (cite("You get ten days of annual leave [{n}]."), "wrong_language"),
        (cite("您这种情况可以请 10 天特别休假。[{n}]"), "wrong_language"),
        (cite("您有 10 天特休。[{n}] 沒休完的特休可以轉讓給同事。[{n}]"), "unsupported_claim"),
        (say("特休隨時都能休，不必申請。"), "uncited"),
    ],
)
def test_what_is_not_mended_is_replaced_by_the_rule(model_desk, fake, reply, code):
    desk = model_desk()
    amy = as_user(desk, "amy")
    fake.play(SEARCH, reply)
    events = events_of(amy.ask_stream(QUESTION))
    answer = events[-1]
    assert (answer.status, codes(answer), len(fake.requests)) == ("answered", [code, "withheld"], 3)
    assert shown_text(events) == answer.answer and answer.answer.startswith("語言模型的回答未通過查核")
    assert RULE in [citation.quote for citation in answer.citations] and answer.is_sure
    [kept] = desk.runs.get(answer.run_id).withheld
    assert kept.faults[0].code == code and kept.draft not in amy.runs.get(answer.run_id).model_dump_json()


def test_a_withheld_draft_goes_with_a_document_that_it_saw(model_desk, fake):
    desk = model_desk()
    fake.play(call("search_docs", query="hotel"), cite("A hotel costs NT$3,500, for 21 days [{n}].", "3,500"))
    answer = desk.ask(QUESTION)
    desk.documents.delete("travel.md")
    assert RULE in desk.runs.get(answer.run_id).answer and "3,500" not in desk.runs.get(answer.run_id).model_dump_json()


def test_an_invented_rule_on_an_uncovered_topic_is_not_shown(model_desk, fake):
    fake.play(say("Yes, you may bring your dog on Fridays."))
    answer = model_desk().ask("May I bring my dog to the office?")
    assert "withheld" in codes(answer) and not answer.is_sure and "dog" not in answer.answer


def test_a_true_statement_that_does_not_answer_is_unsure(model_desk, fake):
    desk = model_desk()
    fake.play(call("search_docs", query="hotel"), cite("A hotel costs at most NT$3,500 a night [{n}].", "3,500"))
    answer = desk.ask("Can I fly business class?")
    assert codes(answer) == ["unsure"] and answer.answer.startswith("I am not sure") and answer.confidence < 0.65
    assert desk.gaps()[0].unsure == 1


def test_a_rule_that_the_model_overlooked_is_still_shown(model_desk, fake):
    fake.play(SEARCH, say("[not_found] 文件中沒有相關規定。"))
    answer = model_desk().ask(QUESTION)
    assert answer.status == "not_found" and RULE in answer.answer and answer.citations


def test_an_asker_or_an_author_may_choose_the_language(model_desk, fake):
    desk = model_desk()
    desk.agents.create("english", prompt={"requirements": "Always answer in English."})
    desk.agents.publish("english")
    for question, agent in ((f"{QUESTION}請用英文回答。", None), (QUESTION, "english")):
        fake.play(SEARCH, cite("You get ten days of annual leave [{n}]."))
        assert "withheld" not in codes(desk.ask(question, agent=agent))


def test_the_first_request_fits_a_small_model(model_desk, fake, mailbox):
    model_desk(**mailbox.settings).ask("Hello")
    body = fake.requests[0].body
    assert len(body["tools"]) == 3 and tokens_in([body["messages"], body["tools"]]) < 1200


SICK = Upload(
    "sick.md", b"# Sick leave\n\nSick leave is 30 days a year, at half pay.\n\nSick leave may not be carried over."
)
CARRY_OVER, CARRIES_OVER = "Can I carry over sick leave?", say("Yes, unused sick leave carries over to next year.")


@pytest.mark.parametrize(
    ("question", "text"),
    [
        (CARRY_OVER, "Yes, you can [{n}]."),
        (CARRY_OVER, "Yes. You get 30 days of sick leave a year [{n}]."),
        (CARRY_OVER, "Sick leave may be carried over, so ask HR to arrange it [{n}]."),
        (CARRY_OVER, "[not_found] Sick leave may be carried over [{n}]."),
        ("Do I get paid for sick leave?", "No, unpaid [{n}]."),
        ("Can I give my sick leave to a colleague?", "You can give your sick leave to a colleague [{n}]."),
        ("How much sick leave do I get in Chinese New Year?", "病假每年有三十天，給半薪。[{n}]"),
    ],
)
def test_a_wrong_answer_cannot_hide_behind_its_form(model_desk, fake, question, text):
    (desk := model_desk()).ingest(SICK)
    fake.play(call("search_docs", query="sick leave"), cite(text, "half pay"))
    assert "withheld" in codes(desk.ask(question))


@pytest.mark.parametrize("first", [call("list_files"), call("list_files", nope=1)], ids=["unrelated", "malformed"])
def test_another_tool_is_no_source_for_a_rule(model_desk, fake, first):
    (desk := model_desk()).ingest(SICK)
    desk.agents.create("filer", tools=["search_docs", "list_files"])
    fake.play(first, CARRIES_OVER)
    assert "may not be carried over" in desk.ask(CARRY_OVER, agent="filer", agent_version="draft").answer


def test_an_agent_must_ask_the_collaborator_that_has_the_documents(model_desk, fake):
    (desk := model_desk()).agents.create("front", tools=[], collaborators=["default"])
    fake.play(CARRIES_OVER)
    assert codes(desk.ask(CARRY_OVER, agent="front", agent_version="draft")) == ["uncited", "withheld"]


def test_a_guess_after_not_found_is_dropped(model_desk, fake):
    fake.play(SEARCH, say("[not_found] The documents do not say. By law, dogs are allowed on Fridays."))
    assert "dogs" not in model_desk().ask("May I bring my dog?").answer


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("Great, that is all I needed, thank you!", "You're welcome! Let me know if you need more."),
        ("太好了，謝謝你的幫忙！", "不客氣！"),
        ("I need some leave", "What kind of leave do you need?"),
    ],
)
def test_courtesy_and_a_question_back_state_no_rule(model_desk, fake, question, text):
    fake.play(say(text))
    answer = model_desk().ask(question)
    assert answer.answer.partition("\n\n")[0] == text and not answer.warnings


def test_a_flat_json_call_is_a_bad_call(model_desk, fake):
    fake.play(say('{"name": "search_docs", "query": "leave"}'), say("Hello."))
    answer = model_desk().ask("Hello")
    assert (answer.answer, answer.steps[0].result.success) == ("Hello.", False)


def test_a_model_that_overlooks_the_answer_which_it_cites_is_withheld(model_desk, fake):
    fake.play(SEARCH, cite("文件中沒有提到這種情況的特休天數。[{n}]"))
    answer = model_desk().ask(QUESTION)
    assert "withheld" in codes(answer) and RULE in answer.answer and "沒有提到" not in answer.answer


def test_an_answer_from_another_passage_comes_with_the_rule_that_search_is_sure_of(model_desk, fake):
    fake.play(call("search_docs", query="hotel"), cite("飯店每晚最多 NT$3,500。[{n}]", "hotel"))
    answer = model_desk().ask(QUESTION)
    assert f"{RULE} [2]" in answer.answer and [each.document for each in answer.citations] == ["travel.md", "leave.md"]


def test_a_translation_is_no_part_of_the_answer(model_desk, fake):
    english = "In other words, someone who has worked here for that long is given ten days of paid leave in each year"
    fake.play(SEARCH, cite(f"依照規定，您的年資每年有 10 天特休。[{{n}}] {english}"))
    assert "wrong_language" in codes(model_desk().ask(QUESTION))


@pytest.mark.parametrize(
    ("question", "text", "wrong"),
    [
        (DOG, "Yes, dogs are welcome in the office on Fridays.", "Fridays"),
        ("Can I work from home?", "You are welcome to work from home whenever you like.", "whenever"),
        ("特休可以轉讓給同事嗎？", "很高興為您解答，特休可以自由轉讓給同事。", "自由轉讓"),
    ],
)
def test_a_rule_with_a_polite_word_needs_a_source(model_desk, fake, question, text, wrong):
    fake.play(say(text))
    answer = model_desk().ask(question)
    assert wrong not in answer.answer and answer.steps


@pytest.mark.parametrize(
    ("question", "text", "wrong"),
    [
        (DOG, "[not_found] The documents do not mention pets, but dogs are usually allowed on Fridays.", "Fridays"),
        ("可以帶狗上班嗎？", "[not_found] 文件中沒有提到，但一般來說可以帶寵物進辦公室。", "一般來說"),
    ],
)
def test_a_guess_in_the_same_sentence_as_not_found_is_dropped(model_desk, fake, question, text, wrong):
    fake.play(SEARCH, say(text))
    assert wrong not in model_desk().ask(question).answer


def test_a_policy_question_with_a_sum_in_it_needs_a_source(model_desk, fake):
    fake.play(call("calculator", expression="4200 * 3"), say("Yes, the company pays all of the 12600."))
    answer = model_desk().ask("My hotel cost 4200 x 3 nights. Will the company pay all of it?")
    assert "pays all" not in answer.answer and "search_docs" in [step.tool for step in answer.steps]


def test_a_rule_that_ends_in_a_question_needs_a_source(model_desk, fake):
    fake.play(SEARCH, say("特休可以自由轉讓給同事，請問還有其他問題嗎？"))
    assert "自由轉讓" not in model_desk().ask("特休可以轉讓給同事嗎？").answer


@pytest.mark.parametrize("text", [QUESTION, "請問您是正職員工嗎？"], ids=["echo", "asks back"])
def test_a_question_back_does_not_hide_the_rule_that_search_is_sure_of(model_desk, fake, text):
    fake.play(say(text))
    assert RULE in model_desk().ask(QUESTION).answer


def test_another_tool_and_the_word_sent_are_no_source(model_desk, fake):
    (desk := model_desk()).ingest(SICK)
    desk.agents.create("filer", tools=["search_docs", "list_files"])
    fake.play(call("list_files"), say("Yes, unused sick leave carries over once the form is sent."))
    assert "carries over" not in desk.ask("Can I carry over sick leave?", agent="filer", agent_version="draft").answer


def test_an_agent_with_no_documents_may_repeat_a_figure_from_its_own_prompt(model_desk, fake):
    desk = model_desk()
    desk.agents.create("greeter", tools=[], prompt={"role": "You greet visitors. Parking is free for 3 hours."})
    fake.play(say("Parking is free for 3 hours."))
    assert "3 hours" in desk.ask("How long is parking free?", agent="greeter", agent_version="draft").answer


@pytest.mark.parametrize("retrieve_first", [False, True])
def test_arithmetic_is_no_worse_than_with_no_model(model_desk, fake, retrieve_first):
    assert "48" in model_desk(model="quoting").ask("12 * 4 = ?").answer
    for said, shown in (("48", "48"), ("46", "12 * 4 = 48")):
        fake.play(say(said))
        answer = model_desk(retrieve_first=retrieve_first).ask("12 * 4 = ?")
        assert (answer.status, answer.answer, answer.steps) == ("answered", shown, [])


def test_a_date_that_the_model_made_up_does_not_pick_the_edition(model_desk, fake):
    desk = model_desk()
    for amount, starts in ((100, "2020-01-01"), (150, "2025-01-01")):
        text = f"# Meals\n\nThe meal allowance is NT${amount} a day."
        desk.ingest(Upload("meals.md", text.encode()), effective_from=starts)
    fake.play(
        call("search_docs", query="meal allowance", as_of="2023-01-01"),
        cite("The meal allowance is NT$100 a day [{n}].", "meal allowance"),
    )
    assert "150" in desk.ask("How much is the meal allowance?").answer
    fake.play(
        call("search_docs", query="meal allowance", as_of="2023-01-01"), cite("It was NT$100 a day [{n}].", "100")
    )
    assert desk.ask("How much was the old meal allowance?").answer.startswith("It was NT$100")


@pytest.mark.parametrize(
    ("question", "requirements"),
    [
        ("Can I use sick leave during Chinese New Year?", ""),
        ("How much sick leave do café staff get?", ""),
        ("How much sick leave do I get?", "Answer in English or Chinese, whichever the employee writes."),
    ],
)
def test_the_language_is_checked_for_these_too(model_desk, fake, question, requirements):
    (desk := model_desk()).ingest(SICK)
    desk.agents.create("hr", **({"prompt": {"requirements": requirements}} if requirements else {}))
    desk.agents.publish("hr")
    fake.play(SEARCH_SICK, cite("病假每年有三十天，給半薪。[{n}]", "half pay"))
    assert "病假每年" not in desk.ask(question, agent="hr").answer


@pytest.mark.parametrize(
    ("question", "passed_on", "text", "wrong"),
    [
        (QUESTION, "我年資 4 年，特休可以休幾天？", "您有 14 天特休。[{n}]", "您有 14 天"),
        (
            "I have 2 years and 10 months of service. How much annual leave do I get?",
            QUESTION,
            "您有 10 天特休。[{n}]",
            "您有 10 天",
        ),
    ],
    ids=["bracket", "language"],
)
def test_a_withheld_answer_is_not_replaced_by_the_same_from_a_collaborator(
    model_desk, fake, question, passed_on, text, wrong
):
    (desk := model_desk()).agents.create("front", tools=[], collaborators=["default"])
    repeat = lambda asked: say(asked.results[-1]["data"]["answer"])  # noqa: E731
    fake.play(call("ask_default", question=passed_on), SEARCH, cite(text), repeat)
    answer = desk.ask(question, agent="front", agent_version="draft")
    assert wrong not in answer.answer and RULE in answer.answer


@pytest.mark.parametrize("text", ['{"expression": "12 * 4"}', '```json\n{"calculator": {"expression": "12 * 4"}}\n```'])
def test_a_json_call_with_no_name_field_is_never_the_answer(model_desk, fake, text):
    fake.play(say(text))
    answer = model_desk().ask("12 * 4 = ?")
    assert "expression" not in answer.answer and answer.steps[0].result.data["result"] == "48"


def test_the_doctor_does_not_say_that_a_model_cited_when_it_found_nothing(model_desk, fake):
    fake.play(SEARCH, say("[not_found] The documents do not say."))
    [check] = (check for check in model_desk().doctor().checks if check.name == "model")
    assert "It overlooked the answer" in check.message


def test_the_line_that_search_is_sure_of_is_added_to_an_answer_from_its_neighbour(model_desk, fake):
    (desk := model_desk()).ingest(SICK)
    fake.play(SEARCH_SICK, cite("Sick leave is 30 days a year, at half pay [{n}].", "half pay"))
    assert "may not be carried over" in desk.ask("May sick leave be carried over?").citations[-1].quote


def test_the_documents_are_not_said_to_be_silent_above_a_passage_that_may_answer(model_desk, fake):
    fake.play(SEARCH, say("[not_found] The passages do not mention what a room may cost."))
    answer = model_desk(sure_from=1).ask(question := "How much may a hotel cost?")
    assert (answer.status, answer.answer) == (
        "not_found",
        model_desk(model="quoting", sure_from=1).ask(question).answer,
    )


def test_a_marker_that_opens_a_line_cites_for_that_line(model_desk, fake):
    (desk := model_desk()).ingest(SICK)
    fake.play(SEARCH_SICK, cite("Sick leave is 30 days a year.\n\n[{n}] It may not be carried over.", "half pay"))
    assert desk.ask("Tell me about sick leave").citations[0].quote.endswith("may not be carried over.")


def test_a_part_of_a_list_is_not_given_as_the_whole(model_desk, fake):
    rows = "Course,Form\nFirst aid,Practical\nData protection,Online\nForklift,Practical\nFire drill,Practical\n"
    (desk := model_desk()).ingest(Upload("courses.csv", rows.encode()))
    for named, expected in (("First aid, Forklift and Fire drill", False), ("Forklift", True)):
        fake.play(call("search_docs", query="courses"), cite(f"Practical: {named} [{{n}}].", "Forklift"))
        answer = desk.ask("Which courses are practical?")
        assert ("withheld" in codes(answer)) == expected and "Fire drill" in answer.answer
