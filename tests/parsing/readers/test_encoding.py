import random

import pytest

from sopdesk.errors import UnreadableDocumentError
from sopdesk.parsing.readers.encoding import decode

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030"]
SENTENCES = [
    *((text, [*UNICODE, "cp950"]) for text in ("婚假八日。", "請於三日前提出申請", "特休10日，詳見HR系統。")),
    *((text, UNICODE) for text in ("年假五天。", "报销须附发票", "加班2小时。")),
    *((text, [*UNICODE[:-1], "cp1252"]) for text in ("Don’t be late", "The café pays €5", "£40 a day", "Keep at 25°C")),
    ("員工喺香港嘅年假係十日。", ["big5hkscs"]),
]


@pytest.mark.parametrize(("text", "encoding"), [(text, one) for text, encodings in SENTENCES for one in encodings])
def test_one_short_sentence_is_enough(text, encoding):
    assert decode(text.encode(encoding)).text == text


@pytest.mark.parametrize("declared", ["utf-8", "gb2312", "iso-8859-1", "utf-16", "windows-1251", "nonsense", "hex"])
@pytest.mark.parametrize("encoding", ["cp950", "utf-8"])
def test_a_wrong_declaration_is_overruled(declared, encoding):
    text = "員工請假應於三日前提出申請。"
    assert decode(text.encode(encoding), declared).text == text


@pytest.mark.parametrize(("text", "encoding"), [("Отпуск 28 дней", "cp1251"), ("有給休暇は十日です", "shift_jis")])
def test_another_declared_encoding_is_believed(text, encoding):
    assert decode(text.encode(encoding), encoding).text == text


def test_chinese_that_is_valid_utf8_by_chance():
    assert decode("2小时".encode("gbk")).text == "2小时"


def test_chinese_far_into_an_english_file():
    text = "Plain English. " * 2000 + "婚假八日。"
    assert decode(text.encode("cp950")).text == text


def test_a_damaged_character_is_reported():
    decoded = decode("婚假八日，工資照給。".encode()[:-1])
    assert decoded.text.startswith("婚假八日，工資照給")
    assert "1 damaged" in decoded.warnings[0]


@pytest.mark.parametrize("encoding", ["utf-8", "cp950", "gb18030"])
def test_a_damaged_byte_in_the_middle_costs_only_itself(encoding):
    line = "員工請假應於三日前提出申請。\n"
    decoded = decode(line.encode(encoding) + b"\xff\n" + line.encode(encoding))
    assert (decoded.text, len(decoded.warnings)) == (f"{line}\ufffd\n{line}", 1)


def test_the_euro_sign_that_only_windows_has_in_big5():
    text = "員工出差歐洲每日膳費 €80，須於三日前提出申請。"
    assert decode(text.encode("cp950")).text == text


@pytest.mark.parametrize("text", ["", "Hi", "👍", "§ 3", "①", "Отпуск 28 дней"])
def test_short_utf8_stays_utf8(text):
    assert decode(text.encode()).text == text


def test_line_ends_and_old_end_of_file_marks():
    assert decode(b"a\r\nb\rc\n\x1a").text == "a\nb\nc\n"


@pytest.mark.parametrize("seed", range(5))
def test_random_bytes_are_refused(seed):
    with pytest.raises(UnreadableDocumentError, match="known encoding"):
        decode(random.Random(seed).randbytes(2000))


def test_seven_bit_japanese_is_not_taken_for_ascii():
    assert decode("有給休暇は十日です。".encode("iso2022_jp")).text == "有給休暇は十日です。"
