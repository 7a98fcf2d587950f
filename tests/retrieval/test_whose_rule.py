"""An office's own rule, the asker's own bracket, and the edition of the day that they name."""

import shutil
from datetime import date

import pytest

from sopdesk import Upload
from sopdesk.cli import demo
from sopdesk.errors import InvalidInputError, NotFoundError
from tests.support.asking import LEAVE, cite, codes
from tests.support.documents import as_user, statuses, stored, write
from tests.support.fake_models import call
from tests.support.stores import on_every_store

HANDBOOK = """# Staff handbook

## Meal allowance

The meal allowance is $10 for each working day.

## Marriage leave

Staff get 8 days of paid marriage leave.

## Annual leave

| Years of service | Under 1 | 1-2 | 3 or more |
| --- | --- | --- | --- |
| Days of annual leave | 11 | 15 | 22 |

## Unpaid leave

- Up to 3 months: your manager approves unpaid leave.
- More than 3 months: the director approves unpaid leave.
"""
SHANGHAI = """# Shanghai office supplement

## Meal allowance

The meal allowance is RMB 35 a day.

## Heat subsidy

A heat subsidy of RMB 300 a month is paid from June to September.
"""
DUBLIN = "# Supplement\n\n## Meals\n\nYour meal allowance is €12 a day.\n"
MEALS, HEAT, DAYS = (
    "How much is the meal allowance?",
    "How much is the heat subsidy?",
    "How many days of annual leave do I get?",
)
MEAL_RULES = "# 午餐補助要點\n\n民國{}年1月1日生效\n\n一、補助對象為全體同仁。\n\n二、每月補助{}元，併入當月薪資。\n"
VERSIONS = {
    "午餐補助要點_110年版.md": MEAL_RULES.format(110, "1,800"),
    "午餐補助要點_113年版.md": MEAL_RULES.format(113, "2,600"),
}


def add(desk, name, text, **options):
    assert not desk.ingest(Upload(name, text.encode()), **options).failures


def sources(answer):
    return list(dict.fromkeys(each.document for each in answer.citations))


@pytest.fixture(scope="session")
def offices_home(open_desk, tmp_path_factory):
    with open_desk(home := tmp_path_factory.mktemp("offices")) as desk:
        add(desk, "handbook.md", HANDBOOK)
        add(desk, "shanghai.md", SHANGHAI, applies_to="sh")
        add(desk, "dublin.md", DUBLIN, applies_to="dublin")
    return home


@pytest.fixture
def open_offices(make_desk, offices_home, tmp_path):
    shutil.copytree(offices_home, tmp_path / "home")
    return make_desk


@pytest.fixture
def offices(open_offices):
    return open_offices()


@on_every_store
def test_members_get_their_own_rule_first_and_others_the_general_one(offices):
    li, bo = as_user(offices, "li", groups=["sh"]), as_user(offices, "bo", groups=["taipei"])
    own = li.ask(MEALS)
    assert own.is_sure and [(each.document, each.applies_to) for each in own.citations] == [
        ("shanghai.md", ("sh",)),
        ("handbook.md", ()),
    ]
    assert "(applies to sh)" in own.answer and "(the general rule)" in own.answer
    assert sources(bo.ask(MEALS)) == sources(li.ask("How many days of marriage leave do I get?")) == ["handbook.md"]
    for options in ({}, {"rerank": False}):
        assert [each.search(MEALS, **options).passages[0].document for each in (li, bo)] == [
            "shanghai.md",
            "handbook.md",
        ]
    assert "shanghai.md" in [each.document for each in bo.search(MEALS).passages]


@pytest.mark.parametrize(
    ("question", "first"),
    [
        ("How much is the meal allowance in the Shanghai office?", "shanghai.md"),
        ("上海辦公室的 meal allowance 是多少？", "shanghai.md"),
        ("How much is the meal allowance for Taipei staff?", "handbook.md"),
        ("How many days of marriage leave do Shanghai staff get?", "handbook.md"),
        ("How much is my meal allowance on a trip to Shanghai?", "dublin.md"),
        (f"My manager is in Shanghai. {MEALS}", "dublin.md"),
        (f"I moved from Shanghai to Dublin. {MEALS}", "dublin.md"),
        (f"I am not in Shanghai. {MEALS}", "dublin.md"),
        (f"I am transferring to the Shanghai office. {MEALS}", "shanghai.md"),
        ("How much is the meal allowance in London?", "handbook.md"),
        ("How much is the meal allowance at head office?", "handbook.md"),
    ],
)
def test_a_question_may_name_another_office(offices, question, first):
    assert sources(as_user(offices, "sean", groups=["dublin"]).ask(question))[0] == first


def test_an_office_that_the_asker_may_not_read_is_not_revealed(offices):
    offices.documents.set_groups("shanghai.md", ["sh"])
    for user in (as_user(offices, "bo", groups=["taipei"]), as_user(offices, "nobody")):
        for question in (MEALS, HEAT, "How much is the meal allowance in the Shanghai office?"):
            said = user.ask(question).model_dump_json()
            assert "RMB" not in said and "shanghai.md" not in said and '"sh"' not in said


def test_no_rule_is_picked_silently(offices):
    unknown = as_user(offices, "nobody").ask(MEALS)
    assert sources(unknown)[0] == "handbook.md" and "do not know your group" in unknown.answer
    assert "(applies to sh)" in unknown.answer and "(applies to dublin)" in unknown.answer
    theirs = as_user(offices, "bo", groups=["taipei"]).ask(HEAT)
    assert codes(theirs) == ["unsure"] and "only for sh" in theirs.answer and "RMB 300" in theirs.answer


def test_a_model_may_not_give_the_general_rule_to_those_with_their_own(open_offices, fake):
    li = as_user(open_offices(**fake.settings("openai-compatible")), "li", groups=["sh"])
    general = cite("The meal allowance is $10 for each working day. [{n}]", "$10")
    fake.play(call("search_docs", query="meal allowance"), general)
    assert "withheld" in codes(answer := li.ask(MEALS)) and sources(answer)[0] == "shanghai.md"
    fake.play(call("search_docs", query="meal allowance"), cite("The meal allowance is RMB 35 a day. [{n}]", "RMB 35"))
    assert (answer := li.ask(MEALS)).is_sure and sources(answer) == ["shanghai.md", "handbook.md"]


def test_a_verified_answer_is_for_those_whose_rule_it_rests_on(offices):
    li, bo = as_user(offices, "li", groups=["sh"]), as_user(offices, "bo", groups=["taipei"])
    offices.verified_answers.create(MEALS, "Ten dollars.", [bo.search(MEALS).passages[0].passage_id])
    offices.verified_answers.create(HEAT, "300 yuan.", [li.search(HEAT).passages[0].passage_id])
    assert [bool(user.ask(question).verified) for question in (MEALS, HEAT) for user in (li, bo)] == [
        False,
        True,
        True,
        False,
    ]


@on_every_store
def test_whom_it_is_for_is_set_for_a_folder_and_kept_through_later_ingests(desk, tmp_path):
    folder = write(
        tmp_path / "hr", {"handbook.md": HANDBOOK, "sh/rules.md": SHANGHAI, "shop/a.md": "Tills close at six."}
    )
    desk.ingest(folder)
    assert [each.document for each in desk.documents.set_folder_applies_to("sh", ["shanghai"]).items] == ["sh/rules.md"]
    desk.ingest(write(folder, {"sh/new.md": "Lockers are on the third floor.", "sh/rules.md": f"{SHANGHAI}\nMore."}))
    whom = {each.document: each.applies_to for each in desk.documents.list().items}
    assert whom == {"handbook.md": [], "shop/a.md": [], "sh/rules.md": ["shanghai"], "sh/new.md": ["shanghai"]}
    assert statuses(desk.ingest(folder / "sh", applies_to=[])) == {"sh/new.md": "updated", "sh/rules.md": "updated"}
    assert not any(each.applies_to for each in desk.documents.list().items)
    with pytest.raises(NotFoundError, match="starts with"):
        desk.documents.set_folder_applies_to("absent", ["shanghai"])


@pytest.mark.parametrize(
    ("as_of", "days", "length"),
    [
        ("2024-02-29", 11, "0 years 11 months"),
        ("2024-03-01", 15, "1 year 0 months"),
        ("2026-02-28", 15, "2 years 11 months"),
        ("2026-03-01", 22, "3 years 0 months"),
    ],
)
def test_a_profile_picks_the_bracket_to_the_day(offices, as_of, days, length):
    (ann := as_user(offices, "ann")).profile.set(hired_on="2023-03-01")
    answer = ann.ask(DAYS, as_of=as_of)
    assert answer.is_sure and f"| Days of annual leave | {days} |" in answer.answer and length in answer.answer
    assert answer.citations[0].quote in HANDBOOK and "2023-03" not in offices.runs.get(answer.run_id).model_dump_json()


@pytest.mark.parametrize(
    ("question", "quoted", "assumed"),
    [
        ("特休有幾天？", ["十日"], True),
        ("我年資 4 年，特休有幾天？", ["十四日"], False),
        ("我2024年3月1日到職，特休有幾天？", ["七日"], True),
        ("我2024年到職，特休有幾天？", ["三日", "七日"], True),
        ("我是2024年3月進的公司，特休有幾天？", ["七日"], True),
        ("我的部屬2024年3月1日到職，我有幾天特休？", ["十日"], True),
        ("我上個月剛到職，特休有幾天？", ["三日", "七日", "十日", "十四日"], False),
        ("王小姐有幾天特休？", ["三日", "七日", "十日", "十四日"], False),
        ("我同事有幾天特休？", ["三日", "七日", "十日", "十四日"], False),
        ("特休最多有幾天？", ["三日", "七日", "十日", "十四日"], False),
    ],
)
def test_the_question_wins_over_the_profile(desk, question, quoted, assumed):
    add(desk, "leave.md", LEAVE)
    desk.profile.set(hired_on="2023-01-10")
    answer = desk.ask(question, as_of="2025-09-01")
    assert [days for days in ("三日", "七日", "十日", "十四日") if f"{days}。" in answer.answer] == quoted
    assert ("年資以" in answer.answer) == assumed


def test_a_profile_leaves_other_brackets_alone(offices):
    offices.profile.set(hired_on="2020-01-01")
    answer = offices.ask("Who approves my unpaid leave?").answer
    assert "manager" in answer and "director" in answer and "assumed" not in answer


def test_a_model_is_told_the_length_of_service_and_held_to_it(model_desk, fake):
    (desk := model_desk()).profile.set(hired_on="2023-01-10")
    search = call("search_docs", query="特別休假")
    fake.play(search, cite("您有 10 天特休。[{n}]"))
    assert (answer := desk.ask("我有幾天特休？", as_of="2025-09-01")).is_sure and "2 年 7 個月" in answer.answer
    assert "2 years 7 months" in answer.steps[0].result.data["note"] and "2023" not in str(answer.steps[0].result.data)
    fake.play(search, *[cite("您有 14 天特休。[{n}]")] * 2)
    assert "wrong_bracket" in codes(desk.ask("我有幾天特休？", as_of="2025-09-01"))


@on_every_store
def test_a_profile_is_private_and_goes_with_its_user(desk):
    (ann := as_user(desk, "ann")).profile.set(hired_on="2021-07-19")
    assert (ann.profile.get().hired_on, desk.profile.get().hired_on) == (date(2021, 7, 19), None)
    assert "2021-07" not in desk.users.list().model_dump_json() + desk.audit_log.list().model_dump_json()
    with pytest.raises(InvalidInputError, match="hire date"):
        ann.profile.set(hired_on="2099-01-01")
    desk.users.delete("ann")
    assert as_user(desk, "ann").profile.get().hired_on is None


@pytest.mark.parametrize(
    ("question", "as_of", "amount", "note"),
    [
        ("午餐補助每月多少？", None, "2,600", None),
        ("2022年的午餐補助每月多少？", None, "1,800", "2022-12-31 當時有效"),
        ("111年的午餐補助每月多少？", None, "1,800", "2022-12-31 當時有效"),
        ("113年1月1日的午餐補助每月多少？", None, "2,600", "2024-01-01 當時有效"),
        ("2022年的午餐補助每月多少？", "2025-01-01", "2,600", "2025-01-01 當時有效"),
        ("我2022年到職，午餐補助每月多少？", None, "2,600", None),
        ("2015年的午餐補助每月多少？", None, "1,800", "找不到 2015-12-31"),
    ],
)
def test_a_date_in_the_question_picks_the_version(desk, tmp_path, question, as_of, amount, note):
    desk.ingest(write(tmp_path / "hr", VERSIONS))
    answer = desk.ask(question, as_of=as_of)
    assert amount in answer.answer and len(sources(answer)) == 1
    assert note in answer.answer if note else "當時" not in answer.answer
    assert answer.is_sure != ("找不到" in (note or ""))


def test_a_date_in_the_question_picks_the_edition(desk):
    add(desk, "travel.md", "# Travel\n\nA hotel costs at most $100 a night.")
    add(desk, "travel.md", "# Travel\n\nA hotel costs at most $150 a night.", effective_from="2025-07-01")
    then = desk.ask("What was the hotel limit in March 2025?")
    assert "$100" in then.answer and "in force on 2025-03-31" in then.answer
    assert "$150" in desk.ask("And in August 2025?", conversation_id=then.conversation_id).answer
    assert "$100" in desk.ask("What was the hotel limit before July 2025?").answer
    for own_past in ("I joined Acme in March 2025.", "I have been an employee since 2019.", "I married in 2022."):
        assert "$150" in desk.ask(f"{own_past} What is the hotel limit?").answer


@pytest.mark.parametrize(("written", "asked"), [((112, 113, 114), "2024"), ((2023, 2024, 2025), "113")])
def test_the_two_calendars_find_each_other(desk, written, asked):
    lines = [f"{n}、{year}年度績效獎金為{n}個月薪資。" for n, year in zip("一二三", written, strict=True)]
    add(desk, "獎金.txt", "\n\n".join(["績效獎金公告", *lines]))
    assert [each.quote for each in desk.ask(f"{asked}年度的績效獎金是多少？").citations] == [lines[1]]


@pytest.mark.parametrize(
    ("older", "newer", "stamps"),
    [
        ("meals 2021.md", "meals 2024.md", ("", "")),
        ("2021/meals.md", "2024/meals.md", ("", "")),
        ("meals_v2.md", "meals_v10.md", ("", "")),
        ("餐費_110.md", "餐費_113.md", ("", "")),
        ("meals 2021.md", "meals.md", ("", "")),
        ("meals (old).md", "meals.md", ("", "")),
        ("HR-7.md", "catering.md", ("Effective 1 May 2021", "Effective 1 May 2024")),
    ],
)
def test_versions_do_not_compete_and_the_report_offers_to_link_them(desk, tmp_path, older, newer, stamps):
    text = "# Meal policy\n\n{}\n\nThe meal allowance is ${} a day, and is paid with your salary.\n"
    report = desk.ingest(write(tmp_path / "hr", {older: text.format(stamps[0], 8), newer: text.format(stamps[1], 12)}))
    [offer] = [warning for file in report.files for warning in file.warnings]
    assert sources(desk.ask(MEALS)) == [newer] and desk.search(MEALS).passages[0].document == newer
    assert older in [each.document for each in desk.search(MEALS).passages] and not desk.conflicts.list().items
    old_id, new_id, *day = offer.partition("sopdesk doc supersede ")[2].split()
    assert desk.documents.supersede(old_id, new_id, on=day[-1] if day else None).document == older


def test_what_is_no_version_is_left_alone(desk, tmp_path):
    dorm = "# 宿舍規定\n\n{}年1月1日修訂\n\n宿舍門禁時間為晚上{}點。"
    files = {"notice 2024.md": "The car park closes for repairs.", "notice 2025.md": "Flu jabs are free in October."}
    shift = "# Shift allowance\n\nEffective 1 May {}\n\nThe allowance for each {} shift is ${}, paid with your salary."
    files |= {"day.md": shift.format(2021, "day", 5), "night.md": shift.format(2024, "night", 30)}
    form = "# {0} leave\n\nStaff get {1} days of paid leave. Apply to your manager in writing, a week ahead."
    files |= {"HR-2011.md": form.format("Jury", 10), "HR-2012.md": form.format("Funeral", 3)}
    report = desk.ingest(
        write(tmp_path / "hr", files | {"台北廠.md": dorm.format(110, 11), "觀音廠.md": dorm.format(113, 10)})
    )
    assert not any(file.warnings for file in report.files)


def test_a_version_that_is_closed_or_not_yet_in_force_displaces_none(desk):
    text = "# Meal policy\n\nThe meal allowance is ${} a day."
    add(desk, "meals v1.md", text.format(8))
    add(desk, "meals v2.md", text.format(9), groups="hr")
    add(desk, "meals v3.md", text.format(10), effective_from="2999-01-01", groups=[])
    assert [sources(each.ask(MEALS)) for each in (as_user(desk, "ann"), desk)] == [["meals v1.md"], ["meals v2.md"]]


def test_exclude_keeps_files_and_folders_out(desk, tmp_path):
    names = ["a.md", "Draft b.md", "x/archive/c.md", "x/d.md", "舊版/e.md"]
    desk.ingest(folder := write(tmp_path / "hr", {name: f"Rule {'z' * n}." for n, name in enumerate(names, 1)}))
    report = desk.ingest(folder, exclude=["draft*", "**/archive/**", "旧版/"])
    assert [file.document for file in report.files if "until it is pruned" in (file.reason or "")] == [
        names[1],
        names[2],
        names[4],
    ]
    desk.ingest(folder, exclude=["draft*", "archive", "舊版"], prune=True)
    assert stored(desk) == ["a.md", "x/d.md"]


def test_the_sample_handbook_shows_an_offices_own_rule_and_one_conflict(make_handbook_desk):
    (desk := make_handbook_desk()).documents.set_applies_to(demo._SUPPLEMENT, ["shanghai"])
    assert sources(as_user(desk, "li", groups=["shanghai"]).ask(demo._OWN_RULE))[0] == demo._SUPPLEMENT
    assert "（適用於 shanghai）" in desk.ask(demo._OWN_RULE).answer
    assert codes(desk.ask(demo._CONFLICT)) == ["conflict"] and len(desk.conflicts.list().items) == 1
    assert "十四日" in desk.ask("我2023年3月1日到職，特休有幾天？", as_of="2026-06-01").citations[0].quote
