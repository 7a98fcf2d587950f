import pytest
from rank_bm25 import BM25Okapi

from sopdesk.text.abbreviations import defined_abbreviations
from sopdesk.text.bm25 import K1, B, query_vector, term_weights
from sopdesk.text.language import language_of
from sopdesk.text.terms import terms
from sopdesk.text.wording import Wording, in_words_of


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("特別休假", "特别休假"),
        ("第三十八条", "第 38 條"),
        ("３,５００元", "3500元"),
        ("The employee's receipts", "employees receipt"),
    ],
)
def test_spellings_share_their_terms(one, other):
    assert terms(one) == terms(other) != []


def test_pairs_do_not_cross_punctuation():
    assert terms("請假，加班") == ["请", "假", "请假", "加", "班", "加班"]


def test_weights_match_rank_bm25():
    corpus = [terms(text) for text in ("leave leave pay", "taxi receipt", "sick leave note doctor", "pay", "badge")]
    reference, typical = BM25Okapi(corpus, k1=K1, b=B), sum(map(len, corpus)) / len(corpus)
    query = query_vector({term: reference.idf[term] for term in terms("leave pay")})
    vectors = [term_weights(found, len(found) / typical) for found in corpus]
    ours = [sum(weight * vector.get(term, 0) for term, weight in query.items()) for vector in vectors]
    assert ours == pytest.approx(reference.get_scores(terms("leave pay")))


def test_phrases_match_whole_words_in_either_script():
    wording = Wording("Annual leaves 與 特别休假")
    assert "annual leave" in wording and "特別休假" in wording and "nual" not in wording
    assert in_words_of("特別休假十日", "特休幾天", ["特別休假", "年休假"]) == "特休幾天 特別休假"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("同仁的特別休假（以下簡稱特休）按年資核給", {"特休": "特别休假"}),
        ("Ask for leave without pay (LWOP) early.", {"LWOP": "leave without pay"}),
        ("the Department of the Interior (DOI)", {"DOI": "department of the interior"}),
        ("本規則依勞動基準法（以下簡稱本法）訂定", {}),
        ("Send the form to payroll (ASAP).", {}),
    ],
)
def test_abbreviations(text, expected):
    assert defined_abbreviations(text) == expected


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("特休有幾天", "zh-Hant"),
        ("年假有几天", "zh-Hans"),
        ("How many days of 特休 do I get?", "en"),
        ("VPN 怎麼連", "zh-Hant"),
    ],
)
def test_language(text, language):
    assert language_of(text) == language
