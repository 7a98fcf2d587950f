"""Finds the cells that crossing rules enclose. Geometry only: it knows nothing of text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from sopdesk.parsing.readers.pdf.model import Box

_NEAR = 3.0  # rules this close touch, or are the two strokes of one double rule
_MOST_RULES = 600  # each way, on one page


class _Rule(NamedTuple):
    at: float
    start: float
    end: float


class Cell(NamedTuple):
    """A merged cell covers several rows or columns."""

    rows: range
    columns: range


@dataclass(frozen=True)
class Lattice:
    xs: list[float]
    ys: list[float]
    cells: dict[tuple[int, int], Cell]  # by row and column

    def cell_at(self, x: float, y: float) -> Cell | None:
        return self.cells.get((bisect_right(self.ys, y) - 1, bisect_right(self.xs, x) - 1))


def find_lattices(rules: list[Box]) -> list[Lattice]:
    """The smallest first, so that a table inside a frame or another table keeps its text."""
    across = _joined(_Rule((t + b) / 2, left, r) for left, t, r, b in rules if r - left > b - t)
    down = _joined(_Rule((left + r) / 2, t, b) for left, t, r, b in rules if r - left <= b - t)
    if max(len(across), len(down)) > _MOST_RULES:
        return []
    lattices = [lattice for group in _touching(across, down) if (lattice := _lattice(*group))]
    return sorted(lattices, key=lambda each: (each.xs[-1] - each.xs[0]) * (each.ys[-1] - each.ys[0]))


def _joined(pieces: Iterable[_Rule]) -> list[_Rule]:
    """Whole rules, in order of position. Most programs draw a piece for each cell."""
    levels: list[list[_Rule]] = []
    for piece in sorted(pieces):
        if not levels or piece.at - levels[-1][0].at > _NEAR:
            levels.append([])
        levels[-1].append(piece)
    rules: list[_Rule] = []
    for level in levels:
        at = level[0].at
        for piece in sorted(level, key=lambda piece: piece.start):
            if rules and rules[-1].at == at and piece.start <= rules[-1].end + _NEAR:
                rules[-1] = _Rule(at, rules[-1].start, max(rules[-1].end, piece.end))
            else:
                rules.append(_Rule(at, piece.start, piece.end))
    return rules


def _touching(across: list[_Rule], down: list[_Rule]) -> Iterator[tuple[set[_Rule], set[_Rule]]]:
    levels = [rule.at for rule in across]
    groups: list[tuple[set[_Rule], set[_Rule]]] = []
    for rule in down:
        in_reach = across[bisect_left(levels, rule.start - _NEAR) : bisect_right(levels, rule.end + _NEAR)]
        crossed, uprights = {each for each in in_reach if each.start - _NEAR <= rule.at <= each.end + _NEAR}, {rule}
        for group in [group for group in groups if not crossed.isdisjoint(group[0])]:
            groups.remove(group)
            crossed, uprights = crossed | group[0], uprights | group[1]
        if crossed:
            groups.append((crossed, uprights))
    yield from groups


def _lattice(across: set[_Rule], down: set[_Rule]) -> Lattice | None:
    xs, ys = _positions(down, across), _positions(across, down)
    if len(xs) < 3 or len(ys) < 2:
        return None
    walls, floors = _drawn(down, xs, ys), _drawn(across, ys, xs)
    cells: dict[tuple[int, int], Cell] = {}
    misshapen = 0
    for row in range(len(ys) - 1):
        for column in range(len(xs) - 1):
            if (row, column) in cells:
                continue
            right, bottom = column + 1, row + 1
            while right < len(xs) - 1 and (right, row) not in walls and (row, right) not in cells:
                right += 1
            while bottom < len(ys) - 1 and not any((bottom, c) in floors for c in range(column, right)):
                if any((c, bottom) in walls for c in range(column + 1, right)):
                    break
                bottom += 1
            cell = Cell(range(row, bottom), range(column, right))
            cells.update({(r, c): cell for r in cell.rows for c in cell.columns})
            open_below = bottom < len(ys) - 1 and not all((bottom, c) in floors for c in cell.columns)
            open_beside = right < len(xs) - 1 and not all((right, r) in walls for r in cell.rows)
            misshapen += open_below or open_beside
    if misshapen > 0.15 * len(set(cells.values())):  # the boxes and arrows of a flow chart
        return None
    return Lattice(xs, ys, cells)


def _positions(rules: set[_Rule], crossing: set[_Rule]) -> list[float]:
    """Where the rules stand, and the outer edges of a table that is drawn without them."""
    positions = sorted({rule.at for rule in rules})
    start, end = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    return [start] * (start < positions[0] - 3 * _NEAR) + positions + [end] * (end > positions[-1] + 3 * _NEAR)


def _drawn(rules: set[_Rule], positions: list[float], steps: list[float]) -> set[tuple[int, int]]:
    """For each stretch between two steps that a rule covers: the index of its position, and that of the stretch."""
    middles = [(one + other) / 2 for one, other in pairwise(steps)]
    return {
        (bisect_left(positions, rule.at), stretch)
        for rule in rules
        for stretch in range(bisect_left(middles, rule.start), bisect_right(middles, rule.end))
    }
