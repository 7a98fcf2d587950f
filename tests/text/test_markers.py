import pytest

from sopdesk.text.markers import Rank, cited_clauses, clause_number, is_list_item, leading_marker


@pytest.mark.parametrize(
    ("line", "rank", "number"),
    [
        ("第三章 休假", Rank.CHAPTER, "3"),
        ("第 一 節 通則", Rank.DIVISION, "1"),
        ("第 38 條", Rank.ARTICLE, "38"),
        ("第３８條　特別休假", Rank.ARTICLE, "38"),
        ("第三十八条 职工享有年休假。", Rank.ARTICLE, "38"),
        ("第一百零七条 本法自公布之日起施行。", Rank.ARTICLE, "107"),
        ("第 9-1 條", Rank.ARTICLE, "9-1"),
        ("第九條之一", Rank.ARTICLE, "9-1"),
        ("Article 5", Rank.ARTICLE, "5"),
        ("ARTICLE 5. Leave", Rank.ARTICLE, "5"),
        ("Chapter IV Pay", Rank.CHAPTER, "iv"),
        ("貳、請假", Rank.FORMAL_ITEM, "2"),
        ("十二、附則", Rank.CHINESE_ITEM, "12"),
        ("3. Security", Rank.ARABIC_ITEM, "3"),
        ("2.0 Scope", Rank.ARABIC_ITEM, "2"),
        ("4.2 Sick leave", Rank.DOTTED, "4.2"),
        ("4.2 年假", Rank.DOTTED, "4.2"),
        ("4.2.1 Notes", Rank.DOTTED + 1, "4.2.1"),
    ],
)
def test_markers(line, rank, number):
    marker = leading_marker(line)
    assert (marker.rank, marker.number) == (rank, number)


@pytest.mark.parametrize(
    "line",
    [
        "1.5 倍發給加班費。",
        "1.34倍",
        "2.5 天為限。",
        "1.5 times the hourly rate",
        "3.5% of salary",
        "10.30 am is the latest start.",
        "2026.01.01 修訂",
        "第三條所稱工資，指月薪。",
        "第 38 條第 2 項另有規定。",
        "第十条、第十一条的规定不适用。",
        "Article 5 applies to interns.",
        "Section 3(b) is repealed.",
        "依第 38 條辦理。",
    ],
)
def test_measures_and_cross_references_are_not_markers(line):
    assert leading_marker(line) is None


def test_list_items():
    assert all(map(is_list_item, ["一、三日", "（二）七日", "(a) seven", "3) x", "- x", "① x", "iv. x"]))
    assert not any(map(is_list_item, ["一年以上", "1.5 倍", "A day"]))


def test_a_clause_is_cited_by_the_same_number_in_any_script():
    assert clause_number("第三十八条") == clause_number("第 38 條（特休）") == "38"
    assert clause_number("第三章 休假") is None
    assert cited_clauses("第三十八條和 Article 5、4.2 說加班是 1.5 倍嗎？") == ["38", "5", "4.2"]
