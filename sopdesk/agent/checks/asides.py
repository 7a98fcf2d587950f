"""What an answer says beside its rules: advice, courtesy, a question back, or that the documents do not tell."""

import re
from itertools import takewhile

from sopdesk.text.asking import asks
from sopdesk.text.fold import fold
from sopdesk.text.sentences import sentences_of

CLAUSE = re.compile(r"[^，；;,。]+(?:,\d[^，；;,。]*)*")
# Advice and wishes run on to the end of their sentence.
_ADVICE = re.compile(
    r"如[有需果若]?.{0,8}(?:疑|问题|协助|帮助|不清楚|不确定|详情|更多)|(?:建议|详情|细节)[^,。]{0,8}(?:[洽询问]|联[系络]|确认|参[阅考见])"
    r"|请(?:再|您)?[向与洽找]?(?:人资|人事|人力资源|hr)|[洽询]人[资事]|祝|希望|^(?:资料)?(?:来源|出处|依据|参考):"
    r"|\b(?:if (?:you(?:'re| are)? )?(?:still )?(?:unsure|not sure|in doubt"
    r"|have (?:any )?(?:\w+ )?questions|need (?:any|more|further))"
    r"|(?:ask|contact|check with|consult|speak to|reach out to) (?:your |the )?hr\b|for (?:more|further) \w+"
    r"|so (?:make|be) sure|hope|let me know|feel free)"
    r"|^(?:sources?|references?):"
)
_COURTESY = re.compile(
    r"不[用必]?客气|不用谢|很高兴|乐意|再见"
    r"|\b(?:you(?:'re| are) (?:\w+ )?welcome(?! to)|glad|happy to help|my pleasure|goodbye|a (?:nice|great) day)\b"
)
_PLEASANTRY = re.compile(
    rf"{_COURTESY.pattern}|不[用必]担心|请放心|恭喜|节哀|保重|谢谢|抱歉"
    r"|\b(?:don't worry|sorry|congratulations|get well|good luck|thank)"
)
_GAP = re.compile(
    r"(?:文件|文档|资料|规定|办法|段落|内容|手册)[^,。]{0,6}(?:未|没有?|并无|无)(?:明确|具体|特别|直接)?(?:提|说明|规定|记载|列|写|找到|相关)"
    r"|\b(?:documents?|passages?|policy|policies|handbook|text|information)\b[^,.]{0,30}"
    r"\b(?:not|n't|no)\b[^,.]{0,20}\b(?:say|specif|mention|state|cover|provide|address|contain|include information)"
)
_TURN = re.compile(r"[,;]? (?:but|however|(?:al)?though),? |[,;] ?(?:但是?|不过|然而|可是|(?=一般|通常))")
_LEADS_TO_A_QUESTION = re.compile(r"为了|请问|[您你]好|好的|(?:to|so|sure|hi|hello|(?:do|are|could|can) you)\b")


def is_aside(text: str) -> bool:
    return any(each.search(fold(text)) for each in (_ADVICE, _PLEASANTRY, _GAP))


def admits_a_gap(text: str) -> bool:
    return bool(_GAP.search(fold(text)))


def apart_from_asides(sentence: str) -> list[str]:
    """A rule is no less one after "don't worry" or "the documents do not say, but", nor before "so ask HR"."""
    turn = _TURN.search(fold(sentence))
    sides = [sentence[: turn.start()], sentence[turn.end() :]] if turn else []
    return [_trimmed(each) for each in (sides if sum(map(is_aside, sides)) == 1 else [sentence]) if each]


def _trimmed(text: str) -> str:
    clauses = list(CLAUSE.finditer(fold(text)))
    opening = len([*takewhile(lambda each: _is_only_polite(each[0]), clauses[:-1])])
    start = clauses[opening].start() if opening else 0
    end = next((each.start() for each in clauses[opening:] if is_aside(each[0])), start)
    return text[start:end].strip("，,;； ") or text[start:].strip()


def _is_only_polite(folded: str) -> bool:
    return bool(_PLEASANTRY.search(folded)) and not (_ADVICE.search(folded) or _GAP.search(folded))


def is_courtesy(text: str) -> bool:
    """Such as "You're welcome!", and nothing else."""
    return bool(_COURTESY.search(fold(text))) and all(map(_is_chat, sentences_of(text)))


def only_asks(text: str) -> bool:
    """It wants the question made clearer."""
    return text.rstrip().endswith(("?", "？")) and all(map(_is_chat, sentences_of(text)))


def _is_chat(sentence: str) -> bool:
    if not (folded := fold(sentence).strip()).endswith("?"):
        return all(map(is_aside, apart_from_asides(sentence)))
    told = takewhile(lambda clause: not asks(clause), map(str.strip, CLAUSE.findall(folded)))
    return all(is_aside(clause) or _LEADS_TO_A_QUESTION.match(clause) for clause in told)
