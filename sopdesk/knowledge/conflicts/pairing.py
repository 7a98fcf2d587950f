"""The pairs of claims that may disagree, with the signals of it that cost next to nothing."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import log

from sopdesk.knowledge.conflicts.claims import Claim, Figure
from sopdesk.retrieval.weights import Signals
from sopdesk.store.conflicts import Kind


@dataclass(frozen=True)
class Pair:
    one: Claim
    other: Claim
    swaps: tuple[Figure, Figure] | None  # the figures that differ
    signals: Signals

    @property
    def kind(self) -> Kind:
        return "figure" if self.swaps else "opposite"


def pairs_among(own: Sequence[Claim], near: Sequence[tuple[Sequence[Claim], Signals]]) -> Iterator[Pair]:
    """`near` are the claims of other documents' nearest chunks. A word that all of those use tells nothing."""
    counts = Counter(word for claims, _ in near for word in {w for each in claims for w in each.words_around})

    def weight(words: Iterable[str]) -> float:
        return sum(1 / max(counts[word], 1) for word in words)

    for one in own:
        others = [
            (other, nearness, weight(one.words & other.words_in_context))
            for claims, nearness in near
            for other in claims
        ]
        most, whole = max((shared for *_, shared in others), default=0), weight(one.words) + 1
        for other, nearness, shared in others:
            if (shared or one.is_chinese != other.is_chinese) and (found := _difference(one, other)):
                back = weight(other.words & one.words_in_context)
                rare = {
                    "rare_words": log(1 + min(shared, back)),
                    "rare_share": (shared / whole) ** 0.5,
                    "rare_share_back": (back / (weight(other.words) + 1)) ** 0.5,
                    "rare_behind": (most - shared) / (most + 1),
                    "rare_behind_back": 1
                    - (back + 1) / (max(weight(other.words & each.words_in_context) for each in own) + 1),
                    "agrees_nearby": _agrees_nearby(found, others, shared, own),
                }
                yield Pair(one, other, found.swaps, {**nearness, **rare, **found.signals})


def _agrees_nearby(
    pair: Pair, others: Sequence[tuple[Claim, Signals, float]], shared: float, own: Sequence[Claim]
) -> bool:
    """The other document gives this very figure for much the same words, so the two speak of different things."""
    if not pair.swaps:
        return False
    (ours, theirs), document = pair.swaps, pair.other.side.chunk.document_id
    beside = [each for each, _, its in others if each.side.chunk.document_id == document and 2 * its >= shared]
    claimed = ((ours, beside), (theirs, own))
    return any(figure.equals(each) for figure, claims in claimed for claim in claims for each in claim.figures)


def _difference(one: Claim, other: Claim) -> Pair | None:
    """None unless they differ in a figure, or one forbids or requires."""
    ours, theirs = _unmatched(one, other), _unmatched(other, one)
    alike = ((a, b) for a in ours for b in theirs if a.is_like(b))
    swaps = min(alike, key=lambda pair: (pair[0].dimension != pair[1].dimension, pair[0].times(pair[1])), default=None)
    if not swaps and not (one.forbids or other.forbids or one.requires != other.requires):
        return None
    (our_people, our_years), (their_people, their_years) = one.setting, other.setting
    if any(a and b and a.isdisjoint(b) for a, b in ((our_people, their_people), (our_years, their_years))):
        return None
    shared, more_differ = len(one.figures) - len(ours), min(len(ours), len(theirs)) > 1
    if swaps and (swaps[0].is_service or swaps[1].is_service) and (shared or more_differ):
        return None  # two brackets
    signals = {
        "bias": 1,
        "is_translated": one.is_chinese != other.is_chinese,
        "topics_shared": min(len(one.topics & other.topics), 2),
        "topics_differ": bool(one.topics - other.topics and other.topics - one.topics),
        "figure": bool(swaps),
        "bare_number": bool(swaps and "number" in (swaps[0].dimension, swaps[1].dimension)),
        "far_apart": min(log(max(swaps[0].times(swaps[1]) / 2, 1)), 2) if swaps else 0,
        "other_units": bool(swaps and len({each.quantity and each.quantity.unit for each in swaps}) > 1),
        "opposite_row": not swaps and (one.is_row or other.is_row),
        "longer": abs(log(len(one.text.encode()) / len(other.text.encode()))),
        "more_figures_differ": more_differ,
        "figures_shared": min(shared, 2),
        "figures_of_one_alone": min(abs(len(ours) - len(theirs)), 2),
        "one_forbids": not swaps and one.forbids != other.forbids,
        "one_requires": not swaps and one.requires != other.requires,
        "for_some_people": our_people != their_people,
        "both_cite_clauses": one.cites_a_clause and other.cites_a_clause,
    }
    return Pair(one, other, swaps, signals)


def _unmatched(claim: Claim, other: Claim) -> list[Figure]:
    return [each for each in claim.figures if not any(map(each.equals, other.figures))]
