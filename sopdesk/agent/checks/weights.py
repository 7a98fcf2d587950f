"""The weights of the checks' two scoring functions. `python -m benchmarks.checks --fit` fits them."""

import json
from functools import cache
from importlib.resources import files
from math import log
from typing import Literal

from sopdesk.retrieval.weights import Signals


@cache
def weights_of(name: Literal["support", "relevance"]) -> Signals:
    return dict(json.loads(files(__package__).joinpath("weights.json").read_bytes())[name])


def log_odds(chance: float) -> float:
    """Softened, so that no one signal decides alone."""
    return log((chance + 0.01) / (1.01 - chance))
