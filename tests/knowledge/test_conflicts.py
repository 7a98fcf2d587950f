import shutil

import pytest

from sopdesk import Upload
from sopdesk.errors import ForbiddenError, InvalidInputError, NotFoundError
from sopdesk.knowledge.conflicts import process, sweep
from tests.support.asking import cite, codes
from tests.support.documents import as_user
from tests.support.fake_models import call
from tests.support.http import served
from tests.support.stores import on_every_store
from tests.support.waiting import wait_until

HANDBOOK = """# Handbook

## Marriage leave

Employees get 8 days of paid marriage leave.

## Sick leave

Sick leave is 30 days a year.

## Annual leave

With 1 to 3 years of service, annual leave is 10 days.
"""
FAQ = "# Questions from staff\n\n## Getting married\n\nWhen you marry, you get 10 days of paid leave.\n"
MARRIAGE = "How many days of marriage leave do I get?"


def add(desk, name, text, **options):
    assert not desk.ingest(Upload(name, text.encode()), **options).failures


def states(desk):
    return [each.status for each in desk.conflicts.list().items]


def quotes(answer):
    return " ".join(each.quote for each in answer.citations)


@pytest.fixture(scope="session")
def disputed_home(open_desk, tmp_path_factory):
    with open_desk(home := tmp_path_factory.mktemp("disputed")) as desk:
        add(desk, "handbook.md", HANDBOOK)
        add(desk, "faq.md", FAQ)
        desk.conflicts.list()
    return home


@pytest.fixture
def open_disputed(make_desk, disputed_home, tmp_path):
    shutil.copytree(disputed_home, tmp_path / "home")
    return make_desk


@pytest.fixture
def disputed(open_disputed):
    return open_disputed()


@pytest.mark.parametrize(
    ("one", "other", "kind"),
    [
        ("員工結婚給婚假八日，工資照給。", "同仁结婚可以请 10 天婚假。", "figure"),
        ("Payday is the 25th of each month.", "Salaries are paid on the 28th of each month.", "figure"),
        ("| 項目 | 金額（元） |\n| --- | --- |\n| 夜班津貼 | 380 |", "夜班津貼每班 350 元。", "figure"),
        (
            "Unused annual leave may be carried over to the next year.",
            "You cannot carry unused annual leave into next year.",
            "opposite",
        ),
        ("試用期員工不得申請遠距工作。", "試用期的同仁也可以申請遠距工作。", "opposite"),
        ("Give two weeks of notice before you resign.", "Resignation needs 14 days of notice.", None),
        ("員工結婚給婚假八日。", "員工家屬過世給喪假六日。", None),
        ("年資滿一年者，特休七日。", "年資滿三年者，特休十四日。", None),
        ("台北辦公室的午餐補助每日 100 元。", "高雄辦公室的午餐補助每日 80 元。", None),
        ("114年度的年終獎金為二個月。", "115年度的年終獎金為三個月。", None),
    ],
)
def test_what_is_a_conflict(desk, one, other, kind):
    add(desk, "handbook.md", f"# Handbook\n\n{one}")
    add(desk, "notice.md", f"# Notice\n\n{other}")
    assert [each.kind for each in desk.conflicts.list().items] == [kind] * bool(kind)


@on_every_store
def test_an_answer_quotes_both_until_hr_decides(disputed):
    ann, [conflict] = as_user(disputed, "ann"), disputed.conflicts.list().items
    assert sorted(each.text for each in conflict.passages) == [HANDBOOK.split("\n")[4], FAQ.split("\n")[4]]
    answer = ann.ask(MARRIAGE)
    assert codes(answer) == ["conflict"] and answer.needs_a_person and not answer.is_sure
    assert "8 days" in quotes(answer) and "10 days" in quotes(answer) and "says otherwise" in answer.answer
    assert ann.ask("How many days of sick leave are there?").is_sure

    for winner, kept, lost in (("faq.md", "10 days", "8 days"), ("handbook.md", "8 days", "10 days")):
        assert disputed.conflicts.resolve(conflict.id, winner).status == "resolved"
        assert (answer := ann.ask(MARRIAGE)).is_sure and kept in answer.answer and lost not in answer.answer
    assert disputed.conflicts.dismiss(conflict.id).status == "dismissed" and ann.ask(MARRIAGE).is_sure
    assert disputed.conflicts.reopen(conflict.id).status == "open"
    with pytest.raises(InvalidInputError, match="Name the document"):
        disputed.conflicts.resolve(conflict.id, "other.md")


@on_every_store
def test_a_decision_outlasts_other_edits_and_lapses_with_its_text(disputed):
    disputed.conflicts.dismiss(disputed.conflicts.list().items[0].id)
    add(disputed, "handbook.md", HANDBOOK.replace("30 days", "35 days"))
    disputed.knowledge_bases.reindex("default")
    assert states(disputed) == ["dismissed"]
    add(disputed, "faq.md", FAQ.replace("10 days", "12 days"))
    assert states(disputed) == ["open"]


def test_offices_and_editions_are_no_conflicts(disputed):
    for whom, expected in ((["shanghai"], []), ([], ["open"])):
        disputed.documents.set_applies_to("faq.md", whom)
        assert states(disputed) == expected
    disputed.documents.expire("faq.md")
    add(disputed, "handbook.md", HANDBOOK.replace("8 days", "9 days"))
    assert states(disputed) == []
    disputed.documents.reinstate("faq.md")
    assert states(disputed) == ["open"]


@pytest.mark.parametrize("prevails", [None, "faq.md"])
def test_a_document_that_one_may_not_read_is_never_revealed(disputed, prevails):
    [conflict] = disputed.conflicts.list().items
    if prevails:
        disputed.conflicts.resolve(conflict.id, prevails)
    disputed.documents.set_groups("faq.md", ["board"])
    answer, editor = (ann := as_user(disputed, "ann")).ask(MARRIAGE), as_user(disputed, "ed", "editor")
    assert answer.is_sure and "faq" not in answer.model_dump_json() and states(editor) == []
    with pytest.raises(NotFoundError):
        editor.conflicts.dismiss(conflict.id)
    with pytest.raises(ForbiddenError):
        ann.conflicts.list()


def test_deleting_one_side_takes_its_words_out_of_past_answers(disputed):
    run_id = disputed.ask(MARRIAGE).run_id
    disputed.documents.delete("faq.md")
    assert "10 days of paid" not in disputed.runs.get(run_id).model_dump_json() and states(disputed) == []


def test_written_and_verified_answers_carry_it_too(open_disputed, fake):
    desk = open_disputed(**fake.settings("openai-compatible"))
    script = call("search_docs", query="marriage leave"), cite("You get 8 days of paid marriage leave. [{n}]", "8 days")
    fake.play(*script)
    assert codes(answer := desk.ask(MARRIAGE)) == ["conflict"] and "10 days" in answer.answer
    passage = next(each for each in desk.search(MARRIAGE).passages if each.document == "handbook.md")
    desk.verified_answers.create(MARRIAGE, "Eight days.", [passage.passage_id])
    assert (answer := desk.ask(MARRIAGE)).verified and codes(answer) == ["conflict"] and "10 days" in answer.answer

    desk.conflicts.resolve(desk.conflicts.list().items[0].id, "faq.md")
    fake.play(*script)
    assert "withheld" in codes(answer := desk.ask(MARRIAGE)) and "8 days" not in answer.answer and not answer.verified


def test_a_rule_that_is_quoted_below_a_models_not_found_carries_it_too(open_disputed, fake):
    gap = cite("[not_found] The documents do not mention weddings. Sick leave is 30 days a year. [{n}]", "30 days")
    fake.play(call("search_docs", query="sick leave"), gap)
    answer = open_disputed(**fake.settings("openai-compatible")).ask(MARRIAGE)
    assert codes(answer) == ["conflict"] and all(days in quotes(answer) for days in ("30 days", "8 days", "10 days"))


def test_only_what_changed_is_compared(disputed, monkeypatch):
    read, nearest = [], sweep.nearest
    monkeypatch.setattr(sweep, "nearest", lambda *given: read.append(len(found := nearest(*given))) or found)
    add(disputed, "parking.md", "Parking costs $5 a day.")
    assert not read and states(disputed) == states(disputed) == ["open"] and read == [1]


def test_a_server_finds_them_after_the_upload_has_returned(desk, monkeypatch):
    base = "/v1/knowledge-bases/default"
    with served(desk, desk.keys.create("hr", role="editor").key) as http:
        http.post(f"{base}/documents", files=[("file", ("a.md", HANDBOOK)), ("file", ("b.md", FAQ))]).raise_for_status()
        early = http.get(f"{base}/conflicts").json()
        monkeypatch.setattr(process, "QUIET_SECONDS", 0)
        assert (early["items"], early["up_to_date"], early["waiting"]) == ([], False, 2)
        wait_until(lambda: http.get(f"{base}/conflicts").json()["up_to_date"])
        [found] = http.get(f"{base}/conflicts").json()["items"]
        decided = http.post(
            f"{base}/conflicts/{found['id']}/resolve", json={"prevails": found["passages"][0]["document_id"]}
        )
        assert decided.json()["status"] == "resolved"


def test_with_no_entailer_the_list_says_why_it_is_behind(make_desk):
    add(desk := make_desk(entailer="off"), "handbook.md", HANDBOOK)
    page = desk.conflicts.list()
    assert not page.up_to_date and "SOPDESK_ENTAILER" in page.note


def test_only_the_overruled_words_go_and_the_last_winner_is_quoted(desk):
    add(desk, "handbook.md", "# 手冊\n\n員工結婚給予婚假八日，工資照給，應於結婚後三個月內請畢。")
    add(desk, "faq.md", "# 問答\n\n員工結婚給予婚假五日。")
    add(desk, "memo.md", "# 公告\n\n員工結婚給予婚假十日。")
    for each in desk.conflicts.list().items:
        desk.conflicts.resolve(each.id, max(passage.document for passage in each.passages))
    answer = desk.ask("婚假要在結婚後多久內請完？").answer
    assert [words in answer for words in ("三個月", "十日", "八日", "五日")] == [True, True, False, False]
