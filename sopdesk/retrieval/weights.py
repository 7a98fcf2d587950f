"""Each step of a search scores its signals with one linear function. `evaluation/fitting` fits the weights."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from pydantic import BaseModel

Signals = Mapping[str, float]


class Weights(BaseModel, frozen=True):
    chunk: dict[str, float]
    window: dict[str, float]
    line: dict[str, float]
    confidence: dict[str, float]
    follow_up: dict[str, float]


@cache
def fitted() -> Weights:
    return Weights.model_validate_json(files("sopdesk.retrieval").joinpath("weights.json").read_bytes())


def score(weights: Signals, signals: Signals) -> float:
    return float(sum(weights.get(name, 0) * value for name, value in signals.items()))


def log_shares(scores: Sequence[float]) -> list[float]:
    """The logarithm of each one's chance of being the answer, if one of them is."""
    return [float(each) for each in np.subtract(scores, log_sum(scores))]


def log_sum(scores: Sequence[float]) -> float:
    return float(np.logaddexp.reduce(scores))


def probability(log_odds: float) -> float:
    return float(np.exp(-np.logaddexp(0, -log_odds)))


def softened_log_odds(chance: float) -> float:
    """So that no one signal decides alone."""
    return float(np.log((chance + 0.01) / (1.01 - chance)))
