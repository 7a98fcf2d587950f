"""Whether two claims disagree. Each step costs more than the one before, and sees only what that one let through.

`python -m benchmarks.conflicts fit` fits the weights.
"""

import json
from collections.abc import Callable, Iterable
from functools import cache
from importlib.resources import files

from sopdesk.encoders.loading import Encoders
from sopdesk.encoders.protocols import Floats, Inference, closeness_of
from sopdesk.errors import EncoderUnavailableError
from sopdesk.knowledge.conflicts.pairing import Pair
from sopdesk.retrieval.weights import Signals, probability, score, softened_log_odds
from sopdesk.text.fold import to_simplified
from sopdesk.text.numerals import plain

BARS = {"words": 0.006, "meaning": 0.04, "inference": 0.3}


class Judge:
    def __init__(self, encoders: Encoders) -> None:
        self._encoders, self._vector = encoders, cache(self._embed)
        self._inferred: dict[tuple[str, str], Inference] = {}  # a pair is met from both of its sides
        self.steps: dict[str, Callable[[Pair], Signals]] = {
            "words": lambda pair: {},
            "meaning": self._meaning,
            "inference": self._inference,
        }

    def disagreeing(self, pairs: Iterable[Pair]) -> list[Pair]:
        """A claim has one counterpart in another document. Two lists of cases would else pair each with each."""
        likely = [(chance, pair) for pair in pairs if (chance := self._chance(pair))]
        found, taken = [], set[object]()
        for _, pair in sorted(likely, key=lambda each: -each[0]):
            sides = (pair.one.side, pair.other.side), (pair.other.side, pair.one.side)
            places = {
                (own.chunk.section_id, own.span, other.chunk.document_id, other.chunk.edition) for own, other in sides
            }
            if taken.isdisjoint(places):
                found.append(pair)
                taken |= places
        return found

    def _chance(self, pair: Pair) -> float:
        signals = dict(pair.signals)
        for step, more in self.steps.items():
            signals |= more(pair)
            if not goes_on(step, chance := probability(score(_weights()[step], signals)), signals):
                return 0
        return chance

    def _embed(self, text: str) -> Floats:
        return self._encoders.embedder.embed_query(to_simplified(text))

    def _meaning(self, pair: Pair) -> Signals:
        one, other = (self._vector(each.text) for each in (pair.one, pair.other))
        alike = closeness_of(float(one @ other), self._encoders.embedder.floor)
        return {"alike": alike, "alike_if_opposite": alike * (pair.kind == "opposite")}

    def _inference(self, pair: Pair) -> Signals:
        """With the figures made the same, one should follow from the other. Opposite rules should contradict."""
        entailer, one, other = self._encoders.entailer, pair.one, pair.other
        if not entailer:
            raise EncoderUnavailableError(f"Conflicts cannot be found. {self._encoders.entailer_fault}")
        ours, theirs = (each.written for each in pair.swaps) if pair.swaps else ("", "")
        texts = [
            (one.in_context, other.text.replace(theirs, ours, 1)),
            (other.in_context, one.text.replace(ours, theirs, 1)),
        ]
        if new := [each for each in texts if each not in self._inferred]:
            self._inferred |= zip(new, entailer.infer([(plain(a), plain(b)) for a, b in new]), strict=True)
        inferred = [self._inferred[each] for each in texts]
        follows = sorted(softened_log_odds(each.entailment) for each in inferred)
        denies = sorted(softened_log_odds(each.contradiction) for each in inferred)
        values = {
            "follows_least": follows[0],
            "follows_most": follows[1],
            "denies_least": denies[0],
            "denies_most": denies[1],
        }
        return {
            f"{kind}_{name}": value * (kind == pair.kind)
            for kind in ("figure", "opposite")
            for name, value in values.items()
        }


def goes_on(step: str, chance: float, signals: Signals) -> bool:
    return chance >= BARS[step] and signals.get("alike", 1) >= _least_alike(signals)


def _least_alike(signals: Signals) -> float:
    """Below it, the figure that was made the same is all that the entailer agrees with."""
    if signals["is_translated"]:
        return 0.6
    return 0.3 if signals["topics_shared"] or signals["rare_words"] > 0.6 else 0.44


@cache
def _weights() -> dict[str, Signals]:
    return dict(json.loads(files(__package__).joinpath("weights.json").read_bytes()))
