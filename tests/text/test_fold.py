from hypothesis import given, settings
from hypothesis import strategies as st

from sopdesk.text.fold import fold, squash, tidy


def test_tidy_mends_look_alikes_and_keeps_the_script():
    assert tidy(" ⼯作\u200b⽇\u3000⺠⻑⻄ oﬃce，１２\n") == "工作日 民長西 office，１２"


def test_either_script_and_width_folds_alike():
    assert fold("特別休假 ＨＲ－２０５") == fold("特别休假 hr-205")
    assert squash("第 38 條：") == squash("第38条")


def test_a_simplified_character_that_taiwan_also_uses_is_left_alone():
    assert fold("什麼") == fold("什么") == "什么"


def test_the_big5_codecs_fold_alike():
    saved = "年資1～3年‧每年∕十日﹑￥100".encode("cp950")
    assert "\u223c" in saved.decode("big5hkscs")
    assert fold(saved.decode("big5hkscs")) == fold(saved.decode("cp950")) == "年资1~3年•每年/十日、¥100"


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_folding_keeps_offsets(text):
    assert len(fold(text)) == len(text)
