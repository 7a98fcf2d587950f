"""Whether two questions mean the same. Near misses are nearer to a question than its paraphrases are, for any embedder.

So a few differences rule a pair out, and the rest is weighed: mostly whether each question follows from the other.
`python -m benchmarks.verified fit` fits the weights.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from sopdesk.encoders.loading import Encoders
from sopdesk.encoders.protocols import Embedder, Floats, closeness_of
from sopdesk.retrieval.glossary import Expansion, expansions, reworded
from sopdesk.retrieval.reach import Reach
from sopdesk.retrieval.weights import Signals, probability, score, softened_log_odds
from sopdesk.text.asking import codes_in
from sopdesk.text.audiences import kinds_in, places_in
from sopdesk.text.dates import find_periods
from sopdesk.text.fold import fold, to_simplified
from sopdesk.text.language import is_chinese
from sopdesk.text.moments import find_moments
from sopdesk.text.numerals import arabic_numerals
from sopdesk.text.quantities import find_quantities
from sopdesk.text.terms import terms, words

SAME_FROM = 0.9
_WORTH_COMPARING = 0.4  # of the way from the cosine of unrelated texts to 1
_MAY_FOLLOW = 0.15
_PAST_SAVING = -1.8  # log odds from the words alone. The entailer is slow, and hardly ever makes up for less
_FILLER = frozenset(
    (
        *"的了吗呢啊吧呀嘛么要能可以是有在我你他她们个请问一下会需该应得须必否不没怎如何什啥多少几久时候哪里儿谁些这那就还都也才想给把被到和跟与或去来过着为之员工公司同仁",
        *words(
            "may must need get many much long allowed able please ok staff employee company work take up tell know want"
        ),
    )
)
# "A year" and 一個月 are mostly "per", unless a length of service is meant.
_IS_PER = re.compile(r"(?<!after )(?<![满了资龄])(?:an? |一(?![十百千万]|年[半又零]))")
_TEMPORARY = re.compile(
    r"\b(?:temporary|agency)\b"
)  # in a title it may mean no kind of staff, but here doubt must tell
_UNITS = re.compile(r"\b(?:days?|hours?|paid|apply|approves?)\b|几天|多少[天钱]|小时|申请|有薪")  # any rule has them


@dataclass(frozen=True)
class Wording:
    text: str
    vector: Floats


def wording_of(text: str, embedder: Embedder) -> Wording:
    return Wording(text, vectors_of([text], embedder)[0])


def vectors_of(texts: Sequence[str], embedder: Embedder) -> Floats:
    return embedder.embed_queries([to_simplified(text) for text in texts])


def is_worth_comparing(cosines: Floats, embedder: Embedder) -> Floats:
    return closeness_of(cosines, embedder.floor) >= _WORTH_COMPARING  # type: ignore[return-value]


def is_verbatim(first: str, second: str) -> bool:
    """But for case, script, spaces and closing marks."""
    return len({"".join(fold(text).split()).rstrip("?!.。~") for text in (first, second)}) == 1


def stands_alone(question: str, reach: Reach) -> bool:
    """It names a subject, and so means the same in any conversation."""
    content = _Content(_UNITS.sub(" ", fold(question)), reach)
    return content.size > 1 or bool(content.topics_beyond(_Content("", reach)))


def plainly_differ(first: str, second: str, reach: Reach) -> bool:
    """In a figure, a year, a code, a place, a kind of staff or a kind of leave."""
    if _specifics(first) != _specifics(second):
        return True
    one, other = (_Content(text, reach) for text in (first, second))
    return all(any(map(_is_leave, a.topics_beyond(b))) for a, b in ((one, other), (other, one)))


def chance_of_same(signals: Signals) -> float:
    return probability(score(_weights(), signals))


def signals_of(asked: Wording, stored: Wording, answer: str, reach: Reach, encoders: Encoders) -> Signals | None:
    """None if they cannot mean the same, or there is no entailer to tell."""
    ours, theirs = _Content(asked.text, reach), _Content(stored.text, reach)
    is_translated, answered = (
        is_chinese(asked.text) != is_chinese(stored.text),
        _Content(f"{stored.text} {answer}", reach),
    )
    closeness = closeness_of(float(asked.vector @ stored.vector), encoders.embedder.floor)
    pairs = (ours, theirs), (theirs, ours), (ours, answered)
    added, dropped, unanswered = (0 if is_translated else a.words_beyond(b) for a, b in pairs)
    by_words = {
        "bias": 1,
        "closeness": closeness,
        "is_translated": is_translated,
        "closeness_if_translated": closeness * is_translated,
        "words_added": added / ours.size,
        "words_dropped": dropped / theirs.size,
        "words_not_in_the_answer": unanswered / ours.size,
        "swaps_a_word": 0 < added <= 2 and 0 < dropped <= 2,
        "only_adds": not dropped and unanswered >= 1,
        "topics_not_in_the_answer": min(len(ours.topics_beyond(answered)), 2),
        "topics_dropped": min(len(theirs.topics_beyond(ours)), 2),
        "swaps_a_topic": bool(ours.topics_beyond(theirs) and theirs.topics_beyond(ours)),
    }
    if score(_weights(), by_words) < _PAST_SAVING or not (entailer := encoders.entailer):
        return None
    forth, back = entailer.infer([(ours.text, theirs.text), (theirs.text, ours.text)])
    if max(forth.entailment, back.entailment) < _MAY_FOLLOW:
        return None
    return by_words | {
        "follows": softened_log_odds(forth.entailment),
        "follows_back": softened_log_odds(back.entailment),
        "follows_either_way": softened_log_odds(max(forth.entailment, back.entailment)),
        "contradicts": softened_log_odds(max(forth.contradiction, back.contradiction)),
    }


class _Content:
    """A question's words that say what it is about. A glossary's phrase stands for all that it means."""

    def __init__(self, text: str, reach: Reach) -> None:
        self._phrases = expansions(text, reach.own_words, reach.general_words)
        self.text, telling = reworded(text, self._phrases), set(terms(text))
        self._words = [w for w in words(arabic_numerals(fold(text))) if w in telling - _FILLER and not w[0].isdigit()]
        self._meanings = {meaning for phrase in self._phrases for meaning in _meanings(phrase)}
        self.size = _size(self._words) or 1

    def words_beyond(self, other: "_Content") -> float:
        shared = {*other._words, *(word for each in self._phrases if other._has(each) for word in words(each.said))}
        return _size([word for word in self._words if word not in shared])

    def topics_beyond(self, other: "_Content") -> list[Expansion]:
        return [each for each in self._phrases if each.is_topic and not other._has(each)]

    def _has(self, phrase: Expansion) -> bool:
        return any(each in self._meanings or set(each) <= set(self._words) for each in _meanings(phrase))


def _meanings(phrase: Expansion) -> set[tuple[str, ...]]:
    return set(map(words, (phrase.said, *phrase.means)))


def _size(some: Sequence[str]) -> float:
    return sum(1 if word.isascii() else 0.5 for word in some)


def _is_leave(phrase: Expansion) -> bool:
    """Of one kind, such as 婚假, and not leave as such."""
    return any(re.search(r"\w leave$", each) for each in phrase.means) and "leave" not in phrase.means


def _specifics(text: str) -> set[object]:
    folded = fold(text)
    figures = (each for each in find_quantities(text) if not _IS_PER.match(folded, each.start))
    dates = ((each.kind, each.values) for each in find_moments(text) if each.kind in ("date", "month", "weekday"))
    years = (each.first.year for each in find_periods(text))
    whom = *kinds_in(_TEMPORARY.sub("temp", folded)), *places_in(text)
    return {*((each.size, each.lean < 0) for each in figures), *dates, *years, *codes_in(text), *whom}


@cache
def _weights() -> Signals:
    return dict(json.loads(files(__package__).joinpath("same_question.json").read_bytes()))
