"""Finds which way text runs. Turned a quarter, vertical Chinese reads like any other text."""

from collections import Counter
from collections.abc import Iterable

from sopdesk.parsing.readers.pdf.lines import box_of, is_wide, merge_neighbours, rows_of
from sopdesk.parsing.readers.pdf.model import DOWNWARDS, SLANTED, Row, Sheet, Span, turn_box


def turn_upright(sheet: Sheet) -> Sheet:
    """The sheet turned so that most of its text runs from left to right."""
    sheet = _turned(sheet, _main_turn(sheet.spans))
    stacks = _stacks(sheet.spans, step=1.7)
    stacked = [span for stack in stacks for span in stack]
    upright_characters = sum(len(span.text) for span in sheet.spans if span.turn == 0)
    # Tables also have cells with one character on each line, but only vertical text is mostly made of them.
    if not stacked or len(stacked) < 0.6 * upright_characters:
        return sheet
    left, top, right, bottom = box_of(stacked)

    def in_the_text(span: Span) -> bool:  # unlike a page number
        is_short = span.turn == 0 and len(span.text.strip()) <= 4
        level = top - 0.5 * span.size < span.middle < bottom + span.size
        return is_short and level and (left - span.size < span.left < right or is_wide(span.text[0]))

    spans = [span._replace(turn=DOWNWARDS) if in_the_text(span) else span for span in sheet.spans]
    return _turned(Sheet(sheet.box, spans, sheet.rules), DOWNWARDS)


def mark_vertical(spans: list[Span]) -> list[Span]:
    """For vertical labels on a horizontal page."""
    stacked = {span for stack in _stacks(spans, step=1.15) for span in stack}
    return [span._replace(turn=DOWNWARDS) if span in stacked else span for span in spans] if stacked else spans


def rows_by_direction(spans: list[Span]) -> list[list[Row]]:
    """The rows of the text that runs each way."""
    groups: list[list[Row]] = []
    for turn in dict.fromkeys(span.turn for span in spans):
        same_way = [span for span in spans if span.turn == turn]
        if turn == SLANTED:
            groups.extend([[span]] for span in same_way)
        else:
            groups.append(rows_of(merge_neighbours(span.upright(turn) for span in same_way)))
    return groups


def _main_turn(spans: Iterable[Span]) -> int:
    characters: Counter[int] = Counter()
    for span in spans:
        characters[span.turn] += len(span.text)
    return max(range(4), key=characters.__getitem__)


def _turned(sheet: Sheet, turn: int) -> Sheet:
    if not turn:
        return sheet
    spans = [span.upright(turn) for span in sheet.spans]
    return Sheet(turn_box(sheet.box, turn), spans, [turn_box(rule, turn) for rule in sheet.rules])


def _stacks(spans: Iterable[Span], step: float) -> list[list[Span]]:
    """Runs of upright characters, each drawn at most `step` font sizes below the one before."""
    runs: list[list[Span]] = [[]]
    for span in spans:
        if span.turn or len(span.text.strip()) != 1:
            runs.append([])
            continue
        if runs[-1]:
            last = runs[-1][-1]
            if abs(span.left - last.left) > 0.6 * span.size or not 0.4 < (span.top - last.top) / span.size < step:
                runs.append([])
        runs[-1].append(span)
    return [run for run in runs if len(run) > 1 and any(is_wide(span.text[0]) for span in run)]
