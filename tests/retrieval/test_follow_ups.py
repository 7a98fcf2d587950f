import pytest

from sopdesk import Upload
from sopdesk.answering.channels import Channel
from sopdesk.text.follow_ups import completed

RULES = {
    "假別.md": "# 假別\n\n## 病假\n\n病假每年三十日。連續三日以上應附醫師證明。\n\n"
    "## 婚假\n\n婚假八日。應附戶籍證明。\n\n"
    "## 喪假\n\n喪假六日。應附死亡證明。\n\n## 停車\n\n機車停放於地下二樓。",
    "perks.md": "# Perks\n\n## Sabbatical\n\nA sabbatical lasts eight weeks.\n\nA sabbatical is unpaid.\n\n"
    "## Jury duty\n\nJury duty is paid in full.\n\n## Bicycles\n\nBicycles are parked in the yard.",
}


@pytest.fixture(scope="module")
def rules(open_desk, tmp_path_factory):
    with open_desk(tmp_path_factory.mktemp("home")) as desk:
        desk.ingest([Upload(name, text.encode()) for name, text in RULES.items()])
        yield desk


def last_of(desk, questions):
    conversation = None
    for question in questions:
        answer = desk.ask(question, conversation_id=conversation)
        conversation = answer.conversation_id
    return answer


@pytest.mark.parametrize(
    ("questions", "section"),
    [
        (["病假可以請幾天？", "需要附什麼證明？"], "病假"),
        (["婚假可以請幾天？", "需要附什麼證明？"], "婚假"),
        (["喪假可以請幾天？", "謝謝", "需要附什麼證明？"], "喪假"),
        (["病假可以請幾天？", "那婚假呢？", "要附證明嗎？"], "婚假"),
        (["病假可以請幾天？", "機車停哪裡？"], "停車"),
        (["How long is a sabbatical?", "Is it paid?"], "Sabbatical"),
        (["How long is a sabbatical?", "Is jury duty paid?"], "Jury duty"),
        (["How long is a sabbatical?", "Where do I park my bicycle?"], "Bicycles"),
    ],
)
def test_a_follow_up_keeps_its_topic_and_a_new_topic_does_not(rules, questions, section):
    assert last_of(rules, questions).citations[0].section.endswith(section)


def test_a_new_topic_that_the_documents_lack_does_not_get_the_earlier_answer(rules):
    assert not last_of(rules, ["How long is a sabbatical?", "Is there a dress code?"]).is_sure


def test_a_client_that_keeps_the_history_itself(rules):
    earlier = (("婚假可以請幾天？", "…"), ("要附證明嗎？", "…"))
    assert rules.through(Channel("openai", earlier)).ask("附什麼證明？").citations[0].section.endswith("婚假")


@pytest.mark.parametrize(
    ("earlier", "question", "whole"),
    [
        ("Leave after 2 years?", "What about 7 years?", "Leave after 7 years?"),
        ("Leave after 2 years?", "And at 6?", "Leave after 6 years?"),
        ("採購 10.5萬 誰核准", "五十萬元呢", "採購 五十萬元 誰核准"),
        ("年資2年特休幾天", "那 6 年呢？", "年資6 年特休幾天"),
        ("年資2年特休幾天", "年資3年婚假幾天", None),
    ],
)
def test_a_quantity_alone_completes_the_question_before(earlier, question, whole):
    assert completed(earlier, question) == whole


@pytest.mark.parametrize("question", ["Who discovered penicillin?", "月亮為什麼會有圓缺？", "公司有提供寵物保險嗎？"])
def test_an_earlier_topic_does_not_answer_a_question_on_something_else(handbook, question):
    first = handbook.ask("平日加班費怎麼算？")
    assert not handbook.ask(question, conversation_id=first.conversation_id).is_sure
