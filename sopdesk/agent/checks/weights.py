"""The weights of the checks' two scoring functions. `python -m benchmarks.checks --fit` fits them."""

import json
from functools import cache
from importlib.resources import files
from typing import Literal

from sopdesk.retrieval.weights import Signals


@cache
def weights_of(name: Literal["support", "relevance"]) -> Signals:
    return dict(json.loads(files(__package__).joinpath("weights.json").read_bytes())[name])
