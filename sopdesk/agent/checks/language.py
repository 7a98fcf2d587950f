"""An answer must be in its question's language and script."""

import re
from collections.abc import Iterator

from sopdesk.answering.drafts import Draft
from sopdesk.retrieval.results import Notice
from sopdesk.text.fold import fold, squash, to_simplified, to_traditional
from sopdesk.text.language import is_chinese, language_of

NAMES = {"zh-Hant": "Traditional Chinese (繁體中文)", "zh-Hans": "Simplified Chinese (简体中文)", "en": "English"}

_LANGUAGE = "english|chinese|mandarin|japanese|korean|vietnamese|thai|indonesian|spanish|french|german"
_NAMES_A_LANGUAGE = re.compile(
    r"翻译?成|[用以].{0,2}(?:[英中日韩泰][文语]|[越印].[文语]|[简繁]体)(?:中文)?来?(?:回|[说写讲解作答]|[\s,.。]|$)|\btranslate\b"
    rf"|\b(?:answer|reply|respond|write|say|explain)\b[^.?\n]{{0,30}}\b(?:in|into|using) (?:\w+ )?(?:{_LANGUAGE})\b"
    rf"|\b(?:write|speak|use) (?:\w+ )?(?:{_LANGUAGE})\b(?! new year)|\bin (?:\w+ )?(?:{_LANGUAGE})(?:,? please|\W*$)"
)
_LEAVES_IT_OPEN = re.compile(rf"\b(?:{_LANGUAGE}) or (?:\w+ ){{0,2}}(?:{_LANGUAGE})\b|[文语]或.{{1,4}}[文语]")
_OTHER_SCRIPTS = re.compile(r"[\u0370-\u1fff\u3040-\u30ff\uac00-\ud7af]")
_ACCENTS = re.compile(r"[\u00c0-\u024f]")
_ENGLISH = re.compile(r"\b(?:the|how|what|when|which|does|can i|do i)\b")  # an accent is then only in a name or a loan
_PHRASE = re.compile(r"[^\n「」“”\"《》()（）:：\[\]]+")
_FEWEST_WORDS, _A_SENTENCE = 4, 15


def language_wanted(question: str, instructions: str = "") -> str | None:
    """None if it cannot be told, or if the asker or the agent's author has named one."""
    has_words = is_chinese(question) or len(re.findall("[A-Za-z]{2,}", question)) > 1
    folded, told = fold(question), fold(instructions)
    has_accents = _ACCENTS.search(question) and not (is_chinese(question) or _ENGLISH.search(folded))
    is_named = _NAMES_A_LANGUAGE.search(folded) or (_NAMES_A_LANGUAGE.search(told) and not _LEAVES_IT_OPEN.search(told))
    return (
        None if not has_words or has_accents or is_named or _OTHER_SCRIPTS.search(question) else language_of(question)
    )


def wrong_language(said: Draft, question: str, instructions: str) -> Iterator[Notice]:
    """Words that it takes from a passage may stay as they are, unless there are no others."""
    if not (wanted := language_wanted(question, instructions)):
        return
    sources = squash("".join(f"{each.document}{each.section}{each.text}" for each in said.passages))
    own = " ".join(phrase for phrase in _PHRASE.findall(said.text) if squash(phrase) not in sources) or said.text
    if wanted == "en":
        is_wrong = is_chinese(own)
    elif is_chinese(own):
        converted = (to_traditional if wanted == "zh-Hant" else to_simplified)(own)
        tells_script = to_simplified(question) != to_traditional(question)
        is_wrong = tells_script and language_of(own) != wanted and sum(map(str.__ne__, own, converted)) > 1
    else:
        characters = sum(map(is_chinese, own))
        is_wrong = len(re.findall("[A-Za-z]{2,}", own)) >= min(max(_FEWEST_WORDS, 2 * characters), _A_SENTENCE)
    if is_wrong:
        yield Notice(code="wrong_language", message=f"The answer is not in the question's language, {NAMES[wanted]}.")
