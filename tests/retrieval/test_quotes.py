"""The unit of an answer is the rule, the procedure or the rows, and not the best line."""

import pytest

from sopdesk import Upload
from tests.support.documents import as_user, write

STEPS = [
    f"{n}. Tighten bolt number {n} on the hoist frame, and write its torque on the service card." for n in range(1, 91)
]
KIT = [
    "Item,Code,Size,Issue",
    *(f"Glove model {n},KT{n:04},{n % 7 + 5},{'Yearly' if n % 80 else 'Weekly'}" for n in range(400)),
]
FILES = {
    "meals.md": "# Meal allowance\n\nThe canteen closes at seven.\n\nDinner is paid for when all of these hold:\n\n"
    "- You work past eight in the evening\n- Your manager agreed beforehand\n\nHowever, alcohol is never paid for.\n\n"
    "Lockers are emptied each December.",
    "faq.txt": "Office questions\n\nQ: Where do I charge an electric scooter?\n\nA: In the cage on level B1.\n\n"
    "Q: May I bring a dog?\n\nA: Only on Fridays, on a lead.\n\nQ: Who waters the plants?\n\nA: A contractor does.",
    "常見問題.md": "# 常見問題\n\n**名片怎麼印？**\n\n向總務申請，三個工作天。\n\n"
    "**雨傘可以借嗎？**\n\n一樓櫃檯登記，隔日歸還。",
    "spill.md": "# Chemical spills\n\n## Step 1: Clear the area\n\nSend everyone out of the bay.\n\n"
    "## Step 2: Contain\n\nRing the spill with sand.\n\n## Step 3: Report\n\nPhone the safety desk.\n",
    "hoist.md": "# Servicing the hoist\n\n" + "\n".join(STEPS),
    "kit.csv": "\n".join(KIT),
    "新竹廠_交通車.md": "# 交通車規定\n\n末班車於晚間九時發車。",
    "台中廠_交通車.md": "# 交通車規定\n\n末班車於晚間七時發車。",
    "FN-204.md": "# Petty cash\n\nEach office keeps 300 dollars in its safe.",
    "grants.md": "# Grants\n\n"
    + "".join(
        f"## {kind} grant\n\nIt pays {n}00 dollars.\n\n" for n, kind in enumerate(["Study", "Moving", "Bike"], 1)
    ),
    "atlas.md": "# Atlas\n\n" + "".join(f"## Region {n}\n\nIts depot opens at {n % 9 + 1}.\n\n" for n in range(42)),
}


@pytest.fixture(scope="module")
def company(open_desk, tmp_path_factory):
    with open_desk(tmp_path_factory.mktemp("home")) as desk:
        assert not desk.ingest(write(tmp_path_factory.mktemp("docs"), FILES)).failures
        yield desk


def quotes(answer):
    return [citation.quote for citation in answer.citations]


def test_a_rule_comes_with_its_lead_in_conditions_and_exception(company):
    assert quotes(company.ask("Is dinner paid for if I work past eight?")) == [
        "Dinner is paid for when all of these hold:",
        "- You work past eight in the evening",
        "- Your manager agreed beforehand",
        "However, alcohol is never paid for.",
    ]


def test_a_short_fact_gets_a_short_answer(company):
    assert quotes(company.ask("When does the canteen close?")) == ["The canteen closes at seven."]


@pytest.mark.parametrize(
    ("question", "lines"),
    [
        ("Can I bring my dog?", ["Q: May I bring a dog?", "A: Only on Fridays, on a lead."]),
        ("可以借雨傘嗎？", ["雨傘可以借嗎？", "一樓櫃檯登記，隔日歸還。"]),
    ],
)
def test_a_faq_gives_the_answer_under_the_question(company, question, lines):
    assert quotes(company.ask(question)) == lines


def test_steps_that_are_headings_come_in_order(company):
    assert quotes(company.ask("How do I contain a chemical spill?")) == [
        "Send everyone out of the bay.",
        "Ring the spill with sand.",
        "Phone the safety desk.",
    ]


def test_a_long_procedure_starts_at_its_first_step_and_says_what_is_left(company):
    answer = company.ask("What are the steps for servicing the hoist?")
    shown = quotes(answer)
    assert len(shown) > 40 and shown == STEPS[: len(shown)]
    assert f"Lines not shown: {len(STEPS) - len(shown)}. See hoist.md" in answer.answer


def test_every_matching_row_comes_under_its_header(company):
    answer = company.ask("Which gloves are issued weekly?")
    assert [quote.split(" | ")[1] for quote in quotes(answer)] == [f"KT{n:04}" for n in range(0, 400, 80)]
    assert answer.answer.count("| Item | Code | Size | Issue |") == 1


def test_a_code_gets_its_own_row_and_an_unknown_one_no_sure_answer(company):
    answer = company.ask("What size is KT0233?")
    assert answer.is_sure and quotes(answer) == ["| Glove model 233 | KT0233 | 7 | Yearly |"]
    assert not company.ask("What size is KT0933?").is_sure


@pytest.mark.parametrize(("site", "hour"), [("新竹廠", "九時"), ("台中廠", "七時")])
def test_a_site_that_only_the_file_name_gives(company, site, hour):
    answer = company.ask(f"{site}交通車末班幾點？")
    assert hour in answer.citations[0].quote and site in answer.answer


def test_a_document_number_that_only_the_file_name_gives(company):
    assert quotes(company.ask("What is FN-204 about?")) == ["Each office keeps 300 dollars in its safe."]


def test_a_renamed_file_is_found_by_its_new_name(desk, tmp_path):
    folder = write(tmp_path / "docs", {"okapi.md": "# Rota\n\nShifts start at six."})
    desk.ingest(folder)
    assert desk.search("okapi", mode="keyword", rerank=False).passages
    (folder / "okapi.md").rename(folder / "quokka.md")
    desk.ingest(folder)
    assert [len(desk.search(name, mode="keyword", rerank=False).passages) for name in ("okapi", "quokka")] == [0, 1]


@pytest.mark.parametrize("question", ["List all grants", "Summarise grants.md"])
def test_an_overview_covers_every_section(company, question):
    assert quotes(company.ask(question)) == [f"It pays {n}00 dollars." for n in (1, 2, 3)]


def test_an_overview_that_is_cut_says_how_much_more_there_is(company):
    answer = company.ask("Summarise atlas.md")
    assert len(answer.citations) == 30 and answer.answer.endswith("(Sections not shown: 12. See atlas.md)")


def test_an_overview_shows_nothing_of_a_forbidden_document_or_another_edition(desk):
    desk.ingest(Upload("pay.md", b"# Pay\n\n## Bands\n\nDirectors earn most."), groups="board")
    desk.ingest(Upload("hours.md", b"# Hours\n\n## Start\n\nWe start at nine."))
    desk.ingest(Upload("hours.md", b"# Hours\n\n## Start\n\nWe start at ten."), effective_from="2999-01-01")
    reader = as_user(desk, "ann")
    assert "Directors" not in reader.ask("Summarise pay.md").model_dump_json()
    assert quotes(reader.ask("Summarise hours.md")) == ["We start at nine."]
