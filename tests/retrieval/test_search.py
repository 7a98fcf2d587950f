import asyncio

import pytest

from sopdesk import Upload
from sopdesk.errors import InvalidInputError, NotFoundError, TooLargeError
from sopdesk.retrieval.glossary import starter_glossary
from sopdesk.retrieval.passages import PASSAGE_BYTES
from tests.support.documents import as_user, found, write


@pytest.fixture
def filled(desk, tmp_path):
    def fill(files, **options):
        assert not desk.ingest(write(tmp_path / options.get("knowledge_base", "docs"), files), **options).failures
        return desk

    return fill


@pytest.mark.parametrize("rerank", [False, True])
@pytest.mark.parametrize("mode", ["keyword", "semantic", "hybrid"])
def test_every_mode_finds_the_clause(handbook, mode, rerank):
    passages = handbook.search("結婚可以請幾天婚假", mode=mode, rerank=rerank, top_k=3, explain=True).passages
    assert len(passages) == 3 and any("婚假" in passage.text for passage in passages)
    assert [p.score for p in passages] == sorted((p.score for p in passages), reverse=True)
    scores = passages[0].explanation
    assert (scores.keyword is None, scores.dense is None) == (mode == "semantic", mode == "keyword")
    assert (scores.rerank is not None) == rerank


def test_either_script_finds_the_other(filled):
    desk = filled({"tw.txt": "識別證遺失應於當日通報。", "cn.txt": "发票须在月底前交给财务。"})
    assert found(desk, "识别证遗失")[0] == "識別證遺失應於當日通報。"
    assert found(desk, "發票交給財務")[0] == "发票须在月底前交给财务。"


def test_a_named_clause_beats_those_that_refer_to_it(filled):
    desk = filled({"rules.txt": "第 7 條\n識別證不得轉借。\n\n第 8 條\n違反第七條者，依第七條及第七條之規定處理。"})
    assert desk.search("第七条").passages[0].section.endswith("第 7 條")


def test_several_knowledge_bases(filled):
    filled({"a.txt": "Badges are issued by reception."}, knowledge_base="hr")
    desk = filled({"a.txt": "Badges unlock the server room."}, knowledge_base="it")
    assert {passage.knowledge_base for passage in desk.search("badges").passages} == {"hr", "it"}
    assert found(desk, "badges", knowledge_bases=["it"]) == ["Badges unlock the server room."]
    with pytest.raises(NotFoundError, match="'legal'"):
        desk.search("badges", knowledge_bases=["it", "legal"])


def test_a_copy_is_returned_once_but_a_different_figure_is_kept(filled):
    rule = "# Leave\n\nStaff get {} days of leave."
    desk = filled({"a.md": rule.format(10), "copy.md": rule.format(10), "b.md": rule.format(12)})
    assert sorted(found(desk, "leave")) == ["Staff get 10 days of leave.", "Staff get 12 days of leave."]


def test_a_long_section_is_returned_in_parts_that_do_not_overlap(filled):
    lines = [f"Rule {n} says that form number {n} goes to the front desk by noon." for n in range(100, 180)]
    texts = found(filled({"forms.md": "# Forms\n\n" + "\n\n".join(lines)}), "form 150", top_k=10)
    returned = [line for text in texts for line in text.splitlines()]
    assert lines[50] in texts[0] and len(returned) == len(set(returned)) and set(returned) <= set(lines)
    assert max(len(text.encode()) for text in texts) <= PASSAGE_BYTES


def test_the_right_row_of_a_long_table_comes_under_its_header(filled):
    rows = [f"| {n * 1000:,} to {n * 1000 + 999:,} dollars | approver {n} |" for n in range(1, 90)]
    desk = filled({"buying.md": "\n".join(["# Buying", "", "| Amount | Who signs |", "|---|---|", *rows])})
    text = desk.search("Who signs for 71,250 dollars?").passages[0].text
    assert text.startswith("| Amount | Who signs |\n| --- | --- |\n") and rows[70] in text


def test_an_admins_term_replaces_the_starter_lists(filled):
    desk = filled({"a.txt": "Wellness credits renew each January.", "b.txt": "Annual leave is ten days."})
    assert found(desk, "PTO") == ["Annual leave is ten days."]
    desk.glossary.set("PTO", ["wellness credit"])
    assert found(desk, "PTO") == ["Wellness credits renew each January."]
    desk.glossary.set("PTO", [])
    assert found(desk, "PTO") == []


def test_a_documents_abbreviation_helps_only_those_who_may_read_it(filled):
    desk = filled({"open.txt": "The quiet exit plan starts in May."})
    filled({"secret.txt": "We call it the quiet exit plan (QEP)."}, knowledge_base="board")
    assert "The quiet exit plan starts in May." in found(desk, "QEP")
    assert as_user(desk, "reader").search("QEP").also_searched == []


def test_every_starter_phrase_has_words():
    assert () not in starter_glossary().by_words


def test_weak_evidence_is_flagged_with_the_nearest_passages(handbook):
    result = handbook.search("What is the dress code?")
    assert result.weak and result.passages
    assert not handbook.search("婚假有幾天").weak


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"query": " \u200b\n"}, InvalidInputError),
        ({"query": "假" * 4001}, TooLargeError),
        ({"query": "假", "mode": "fuzzy"}, InvalidInputError),
        ({"query": "假", "top_k": 51}, InvalidInputError),
    ],
)
def test_bad_requests(handbook, options, error):
    with pytest.raises(error):
        handbook.search(**options)


@pytest.mark.parametrize("query", ["???", "the", "\ud800假", "' OR 1=1 --", "假" * 4000])
def test_odd_queries_are_just_text(handbook, query):
    assert len(handbook.search(query, top_k=50).passages) > 5


def test_as_a_llamaindex_retriever(handbook):
    from llama_index.core.retrievers import BaseRetriever

    retriever = handbook.as_retriever(top_k=2)
    nodes = retriever.retrieve("婚假")
    assert isinstance(retriever, BaseRetriever) and len(nodes) == 2
    assert "婚假" in nodes[0].get_content() and nodes[0].metadata["document"] == "請假辦法.docx"
    assert [node.node_id for node in asyncio.run(retriever.aretrieve("婚假"))] == [node.node_id for node in nodes]


def test_the_only_passage_with_a_code_comes_first(make_handbook_desk):
    desk = make_handbook_desk()
    desk.ingest(Upload("bands.txt", "本表之代號為 OKAPI，由人資部門保管，每年檢討一次。".encode()))
    assert [desk.search("OKAPI", rerank=rerank).passages[0].document for rerank in (False, True)] == ["bands.txt"] * 2


@pytest.mark.parametrize("question", ["出差住宿一晚可以報多少？", "出差住宿費的上限是多少？"])
def test_a_table_is_found_and_quoted_by_its_heading(handbook, question):
    assert handbook.search(question).passages[0].section.endswith("住宿費")
    assert [citation.section[-3:] for citation in handbook.ask(question).citations][:3] == ["住宿費"] * 3
