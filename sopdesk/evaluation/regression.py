"""The two regressions behind the fitted weights, by Newton's method with a light ridge."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sopdesk.retrieval.weights import Signals

Example = tuple[Signals, bool]
Matrix = NDArray[np.float64]

_RIDGE, _ROUNDS = 2.0, 20


def fit_odds(examples: Sequence[Example]) -> dict[str, float]:
    """Logistic regression: whether one thing is right."""
    names, values, right = _arrays(examples)
    weights, ridge = np.zeros(len(names)), _ridge(names, values)
    for _ in range(_ROUNDS):
        chance = np.exp(-np.logaddexp(0, -values @ weights))
        curvature = (values.T * (chance * (1 - chance))) @ values + np.diag(ridge)
        weights += np.linalg.solve(curvature, values.T @ (right - chance) - ridge * weights)
    return _named(names, weights)


def fit_choice(choices: Sequence[Sequence[Example]]) -> dict[str, float]:
    """Conditional logit: which of several is right. Any one of the right ones will do."""
    choices = [choice for choice in choices if any(is_right for _, is_right in choice)]
    names, values, right = _arrays([example for choice in choices for example in choice])
    sizes = [len(choice) for choice in choices]
    starts, owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)
    weights, ridge = np.zeros(len(names)), _ridge(names, values)
    for _ in range(_ROUNDS):
        scores = values @ weights
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[owner]) + 1e-12
        chance, wanted = (each / np.add.reduceat(each, starts)[owner] for each in (odds, odds * right))
        centred = values - np.add.reduceat(values * chance[:, None], starts)[owner]
        curvature = (centred.T * chance) @ centred + np.diag(ridge)
        weights += np.linalg.solve(curvature, values.T @ (wanted - chance) - ridge * weights) / 2
    return _named(names, weights)


def _arrays(examples: Sequence[Example]) -> tuple[list[str], Matrix, Matrix]:
    names = list(examples[0][0])
    values = np.array([[signals[name] for name in names] for signals, _ in examples], np.float64)
    return names, values, np.array([is_right for _, is_right in examples], np.float64)


def _ridge(names: Sequence[str], values: Matrix) -> Matrix:
    """By each signal's variance, so that its scale does not matter. A rare one is held nearer to zero."""
    return np.where([name == "bias" for name in names], 1e-6, _RIDGE * (values.var(axis=0) + 0.05))


def _named(names: Sequence[str], weights: Matrix) -> dict[str, float]:
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}
