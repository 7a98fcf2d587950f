"""Lays out bar charts, which a template draws as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

WIDTH, HEIGHT = 440, 190
LEFT, TOP, BOTTOM = 46, 10, 166
_MOST_LABELS = 6


@dataclass(frozen=True)
class Bar:
    label: str
    x: float
    width: float
    is_labelled: bool
    parts: list[tuple[float, float]]  # the top and height of each series, in the order of drawing


@dataclass(frozen=True)
class Chart:
    bars: list[Bar]
    ticks: list[tuple[str, float]]  # each with its y
    rows: list[tuple[str, Sequence[float]]]  # the figures themselves


def chart(rows: Sequence[tuple[str, Sequence[float]]], stacked: bool = True, whole: bool = True) -> Chart:
    """Unstacked, the series stand in front of each other, so list the lowest first."""
    highest = max((sum(values) if stacked else max(values) for _, values in rows), default=0) or 1
    power = 10.0 ** floor(log10(highest / 4))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= highest / 4)
    step = max(step, 1) if whole else step
    scale, slot = (BOTTOM - TOP) / (step * ceil(highest / step)), (WIDTH - LEFT - 14) / len(rows)
    every = 1 if len(rows) <= 2 * _MOST_LABELS else ceil(len(rows) / _MOST_LABELS)
    bars = []
    for index, (label, values) in enumerate(rows):
        tops = [sum(values[: n + 1]) for n in range(len(values))] if stacked else values
        parts = [
            (round(BOTTOM - top * scale, 1), round(value * scale, 1)) for top, value in zip(tops, values, strict=True)
        ]
        is_labelled = (len(rows) - 1 - index) % every == 0
        bars.append(Bar(label, round(LEFT + slot * (index + 0.12), 1), round(slot * 0.76, 1), is_labelled, parts))
    ticks = [(_short(step * n), round(BOTTOM - step * n * scale, 1)) for n in range(ceil(highest / step) + 1)]
    return Chart(bars, ticks, list(rows))


def _short(number: float) -> str:
    return f"{number / 1e6:g}M" if number >= 1e6 else f"{number / 1e3:g}k" if number >= 1e4 else f"{number:g}"
