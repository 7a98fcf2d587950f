"""What shape of answer a question asks for."""

import re
from typing import Literal

from sopdesk.text.fold import fold

Shape = Literal["summary", "all", "steps", "rule"]

_SHAPES: dict[Shape, re.Pattern[str]] = {
    "summary": re.compile(
        r"摘要|总结|概[述要括]|大[纲意]|懒人包|重点(?:是|有|整理|\W*$)|[讲说写](?:的是|些|了)?(?:什么|啥)|什么内容|内容是|原文|全文"
        r"|\b(?:summar(?:y|i[sz]e)|overview|outline|tl;?dr|key points)\b|^what(?:'?s| is) in\b"
        r"|^what(?:'?s| is| does) .* (?:about|say|cover)\W*$"
    ),
    "all": re.compile(
        r"列[出举]|列一下|一览|(?:所有|全部)的?\S{1,5}\W*$|哪[些几]种?[假类]|种类|几种"
        r"|^(?:please )?list\b|\b(?:list|show|name|what are)(?: me)? (?:all|every)\b|\b(?:types|kinds|sorts) of\b"
    ),
    "steps": re.compile(
        r"[流]程|程序|步骤|手续|哪[些几]|怎[么样](?![算样])|如何(?!计)|咋|(?:做|带|准备|注意)些?(?:什么|啥)|什么(?:情[况形]|条件)"
        r"|\b(?:steps?|process|procedure|checklist|stages|instructions|workflow|drill|walk me through)\b"
        r"|\bhow (?:to|(?:do|can|should|would) (?:i|we|you|one)|does .* (?:work|go|get))\b"
        r"|\bwhat (?:(?:do|should|must) (?:i|we) (?:\w+ to )?do|to do|needs|happens)\b"
        r"|\b(?:which|what) (?:\w+ )?\w{3,}s (?:are|do|must)\b"
    ),
}
_WHICH_ONES = re.compile(r"哪[些几]|\b(?:which|what) (?:\w+ )?\w{3,}s (?:are|have|need)\b")
_FIGURE = re.compile(
    r"\bhow (?:many|much|long|often|soon|far|early)\b|\bwhat time\b|\bwhen\b|多[少久长]|几|何时|什么时候"
)
_CLAUSE = re.compile(r"(?:[^,;。?!.]|[.,](?=\d)|(?<=\d), (?=\d{4})|\.(?=\w))+\??")
_ASKS = re.compile(r"\?|多[少久]|几|吗|什么|怎|如何|哪|是否|\b(?:how|what|which)\b")
_YES_OR_NO = re.compile(
    r"吗|[是能可]否|([可能是会要用对行])不\1|有没有|对吧"
    r"|(?:^|[,.;?!] )(?:so |and |but )?(?:can|could|may|do|does|did|is|are|am|will|would|must|should)\b|\bright\?"
)
_OPEN = re.compile(r"多[少久长]|几|什么|怎|如何|哪|谁|何时|\b(?:how|what|which|who|where)\b")
_CODE = re.compile(r"(?<![a-z\d-])[a-z]{1,6}(?:-[a-z]{1,6})*-?\d{2,}(?![a-z\d]|,\d{3})")


def shape_of(question: str) -> Shape:
    folded = fold(question)
    return next((shape for shape, cue in _SHAPES.items() if cue.search(folded)), "rule")


def asks_for_a_list(question: str) -> bool:
    return shape_of(question) == "all" or bool(_WHICH_ONES.search(fold(question)))


def asks_for_a_figure(question: str) -> bool:
    return bool(_FIGURE.search(fold(question)))


def asks(text: str) -> bool:
    return bool(_ASKS.search(fold(text)))


def asks_yes_or_no(question: str) -> bool:
    return bool(_YES_OR_NO.search(fold(question))) and not _OPEN.search(fold(question))


def codes_in(text: str) -> list[str]:
    """Such as E00230 or QP-HR-023. One that is nearly the same is another thing altogether."""
    return _CODE.findall(fold(text))


def clause_around(folded: str, position: int) -> tuple[str, bool]:
    """Also whether it is one that asks, and does not only tell the asker's circumstances."""
    clauses = list(_CLAUSE.finditer(folded))
    own = next((each for each in clauses if position < each.end()), None)
    asking = [each for each in clauses if _ASKS.search(each[0])] or clauses[-1:]
    return (own[0], own in asking) if own else ("", False)
