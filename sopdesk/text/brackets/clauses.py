"""Cuts a line into clauses that each have a condition and an outcome."""

import re
from dataclasses import dataclass
from itertools import pairwise

from sopdesk.text.brackets.conditions import Condition
from sopdesk.text.brackets.ordinals import conditions_in_rule
from sopdesk.text.quantities import LIST_MARKER, find_quantities


@dataclass(frozen=True)
class Clause:
    start: int
    end: int
    opening_end: int  # where its first quantity or bound begins
    sentence: int
    condition: Condition
    figures: frozenset[str]  # the dimensions of its other quantities


_MARKER = re.compile(LIST_MARKER)
_CLAUSE_END = re.compile(r"[;。!?]|(?<!e\.g)(?<!i\.e)(?<!u\.s)\.(?= [a-z*]|$)")
_PAUSE = re.compile(
    r",(?![0-9]{3}(?![0-9]))|(?<![0-9]),|、| / | (?=and |but |or |while )|(?=\([0-9一二三四五六七八九十]\)|[⑴-⒇])"
)
# A limit on what is granted or owed, a fine, or a rate: none of these is a condition.
_OUTCOME_BEFORE = re.compile(
    r"(?:[处罚](?:以|款|锾)?(?:每人)?|给予?|给与|[发核]给|补助|(?<!申)[得可](?:请|休)?|[应须]当?[于在]?|每|最[长高]|加?至"
    r"|\b(?:receives?|gets?|earns?|accrues?|entitled to|eligible for|granted|allowed|reimbursed?|every|each|per"
    r"|(?:must|shall|should|may|can)(?: (?!for|if|after|with)[a-z]{2,8})?|carry over)) ?\Z"
)
_ROUNDING = re.compile("(?:者|的|部分){1,2},?[以按][一半1] ?个?(?:[年月日天]|小时)[计算]")  # 未滿半年者以半年計
_OUTCOME_BOUND = re.compile("不得|[最至]多")
_EXACT_AS_CONDITION = re.compile(r"(?: of service|年资)?\*{0,2} ?(?:者|的,|:)")
_INTRODUCES_CONDITION = re.compile(r"\b(?:if|when|for|with|who|whose|where|after)\b")
_ALSO = re.compile(r"且|并|\band\b|^[^,:者]{0,6}$")
_WORD = re.compile(r"[^\W者的之时]")


def find_clauses(folded: str) -> list[Clause]:
    """A clause with conditions of two dimensions (age and years of service) is returned once for each."""
    everything = conditions_in_rule(folded, find_quantities(folded))
    if not everything:
        return []
    marker = _MARKER.match(folded)
    ends = [end.end() for end in _CLAUSE_END.finditer(folded, marker.end() if marker else 0)]
    clauses, sentence = [], 0
    for start, end in pairwise([0, *ends, len(folded)]):
        inside = [condition for condition in everything if start <= condition.start < end]
        for part_start, part_end in _parts(folded, start, end, inside):
            mentioned = [condition for condition in inside if part_start <= condition.start < part_end]
            conditions = _conditions(folded, part_start, mentioned)
            if conditions and _has_outcome(folded, part_start, part_end, conditions, mentioned):
                figures = frozenset(other.dimension for other in mentioned if other not in conditions)
                clauses += [Clause(part_start, part_end, mentioned[0].start, sentence, c, figures) for c in conditions]
        sentence += folded[end - 1] != ";"
    return clauses


def _may_be_condition(folded: str, condition: Condition) -> bool:
    if condition.dimension == "number" or _OUTCOME_BOUND.match(folded, condition.start):
        return False
    if _ROUNDING.match(folded, condition.end):
        return False
    if _OUTCOME_BEFORE.search(folded, max(0, condition.start - 24), condition.start):
        return False
    if condition.is_exact and condition.dimension != "grade":
        return bool(_EXACT_AS_CONDITION.match(folded, condition.end))
    return True


def _conditions(folded: str, start: int, mentioned: list[Condition]) -> list[Condition]:
    """The condition comes first, unless English puts it last: "up to 10 days if you have under 2 years"."""
    possible = [condition for condition in mentioned if _may_be_condition(folded, condition)]
    if len(possible) > 1 and not _INTRODUCES_CONDITION.search(folded, start, possible[0].end):
        gap = folded[possible[0].end : possible[1].quantities[0].start]
        if _INTRODUCES_CONDITION.search(gap) and not re.search("[,:]", gap):
            del possible[0]
    chosen = possible[:1]
    for condition in possible[1:]:
        is_new = all(condition.dimension != earlier.dimension for earlier in chosen)
        if is_new and _ALSO.search(folded[chosen[-1].end : condition.start]):
            chosen.append(condition)
    return chosen


def _has_outcome(folded: str, start: int, end: int, conditions: list[Condition], mentioned: list[Condition]) -> bool:
    """A list of ways to qualify (一、工作二十五年以上者。) has conditions but grants nothing in each."""
    before, after = folded[start : conditions[0].start], folded[conditions[-1].end : end]
    if conditions[0].dimension == "grade" and conditions[0].is_exact:
        # A grade is named in passing far more often than other quantities are.
        return any(other.dimension != "grade" for other in mentioned) or bool(re.search("[:者]|的,", before + after))
    if len(mentioned) > len(conditions) or len(_WORD.findall(after.replace("of service", ""))) >= 2:
        return True
    return not after.rstrip(" *").endswith(":") and (":" in before or len(re.findall("[a-z]+", before)) >= 3)


def _parts(folded: str, start: int, end: int, inside: list[Condition]) -> list[tuple[int, int]]:
    """Splits at commas where one sentence runs through several brackets, each with its own outcome."""
    possible = [condition for condition in inside if _may_be_condition(folded, condition)]
    alike = [condition for condition in possible if condition.dimension == possible[0].dimension]
    cuts = [start]
    for earlier, later in pairwise(alike):
        pauses = [pause.end() for pause in _PAUSE.finditer(folded, earlier.end, later.start)]
        pauses = [at for at in pauses if not any(other.start < at < other.end for other in inside)]
        if pauses:
            cuts.append(pauses[-1])
        elif folded[later.start - 1] == " " and not folded[later.start - 2].isascii():  # 未滿3年 7天 滿3年 10天
            cuts.append(later.start)

    def stands_alone(part_start: int, part_end: int) -> bool:
        mentioned = [condition for condition in inside if part_start <= condition.start < part_end]
        conditions = _conditions(folded, part_start, mentioned)
        return bool(conditions) and _has_outcome(folded, part_start, part_end, conditions, mentioned)

    kept = [start]
    for cut, following in pairwise([*cuts[1:], end]):
        if stands_alone(kept[-1], cut) and stands_alone(cut, following):
            kept.append(cut)
    return list(pairwise([*kept, end]))
