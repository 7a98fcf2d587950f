"""Joins wrapped lines into paragraphs, across columns and pages, and keeps clauses and list items apart."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, pairwise

from sopdesk.parsing.readers.pdf.lines import is_wide
from sopdesk.parsing.readers.pdf.markers import ARTICLE, BULLET, Marker, is_marker, marker_of
from sopdesk.parsing.readers.pdf.model import Line, Passage, links_of, usual_size
from sopdesk.parsing.readers.pdf.wrapping import Vocabulary, before_break

_FINISHED = re.compile(r"""[。！？；：.!?;:][」』）)"'”’]{0,2}$""")
_MID_SENTENCE = re.compile(r"(?:[，、,(（「]|[A-Za-z]-)$")
_LAST_BUT_ONE_ITEM = re.compile(r"\b(?:and|or)$")
_BEFORE_A_NUMBER = re.compile(r"(?:第|[依按見见如]|依照|[參参]照)$")
_UNBREAKABLE = re.compile(r"[!-~À-ɏ‘-”]+|.[，。、；：！？）」』]{0,2}")
_OWN_LINE = re.compile(r"^[─-╿]|(?:[.…·] ?){5}\d{1,4}$")  # a table of box characters, or a line of contents
_DOUBLE_SPACING = 2.7  # in font sizes


class Paragraphs:
    """Knows how far apart this document sets the lines of a paragraph, and how it spells its words."""

    def __init__(self, lines: list[Line]) -> None:
        self._vocabulary = Vocabulary([line.text for line in lines])
        pitches = Counter(
            round((below.bottom - above.bottom) / above.size, 1)
            for above, below in pairwise(lines)
            if above.column is below.column and _is_full(above, below) and not _is_finished(above)
        )
        self._pitch = max(pitches, key=pitches.__getitem__, default=1.5)

    def continues(self, paragraph: list[Line], line: Line) -> bool:
        last = paragraph[-1]
        if _OWN_LINE.search(line.text[:1]) or _OWN_LINE.search(last.text[-16:]):
            return False
        finished = _is_finished(last)
        full = _is_full(last, line) or _is_full_in_narrow_block(paragraph, line)
        wrapped = full and not finished
        cut_short = bool(_MID_SENTENCE.search(last.text[-2:])) or (line.text[0].islower() and not finished)
        surely_wrapped = wrapped and (cut_short or is_wide(last.text[-1]))
        if _changes_style(paragraph, line, wrapped, surely_wrapped) or self._has_gap(paragraph, line, surely_wrapped):
            return False
        if marker := marker_of(line.text):
            return wrapped and _is_inside_sentence(marker, paragraph, line)
        if not full:  # its author may have broken the line by hand
            long_enough = last.right - last.left > 0.5 * (last.column[2] - last.column[0])
            return cut_short and (long_enough or (is_wide(last.text[-1]) and last.column is line.column))
        return not _is_indented_anew(paragraph, line, finished)

    def _has_gap(self, paragraph: list[Line], line: Line, surely_wrapped: bool) -> bool:
        last = paragraph[-1]
        if last.column is not line.column:
            return False
        if len(paragraph) > 1 and paragraph[-2].column is last.column:
            widest = (last.bottom - paragraph[-2].bottom) / last.size + (0.25 if _is_finished(last) else 0.6)
        else:
            widest = max(self._pitch + 0.3, _DOUBLE_SPACING if surely_wrapped else 0)
        return line.bottom - last.bottom > widest * last.size

    def passage(self, lines: list[Line]) -> Passage:
        parts = [before_break(one.text, other.text, self._vocabulary) for one, other in pairwise(lines)]
        ends = accumulate(map(len, parts))
        turns = [
            end for end, (one, other) in zip(ends, pairwise(lines), strict=True) for _ in range(other.page - one.page)
        ]
        text = "".join([*parts, lines[-1].text])
        bold = all(line.bold for line in lines)
        return Passage(text, lines[0].page, tuple(turns), usual_size(lines), bold, links_of(lines))

    def join(self, lines: Iterable[Line]) -> list[Passage]:
        paragraphs: list[list[Line]] = []
        for line in lines:
            if paragraphs and self.continues(paragraphs[-1], line):
                paragraphs[-1].append(line)
            else:
                paragraphs.append([line])
        return [self.passage(paragraph) for paragraph in paragraphs]


def _changes_style(paragraph: list[Line], line: Line, wrapped: bool, surely_wrapped: bool) -> bool:
    """A sentence may have words in bold or in a slightly different size; a heading differs as a whole."""
    last = paragraph[-1]
    resized = abs(line.size - last.size) / last.size
    if line.bold == last.bold:
        return resized > (0.22 if surely_wrapped else 0.1)
    return resized > 0.1 or not wrapped or (last.bold and paragraph[0].bold and not surely_wrapped)


def _is_finished(line: Line) -> bool:
    return bool(_FINISHED.search(line.text[-3:]))


def _is_full(line: Line, following: Line) -> bool:
    """Whether the line broke because the next word had no room on it."""
    left, _, right, _ = line.column
    word = match[0] if (match := _UNBREAKABLE.match(following.text)) else ""
    if is_wide(word[:1]):
        needed = len(word) * line.size
    else:
        letter = min(0.65 * line.size, (following.right - following.left) / len(following.text))
        needed = (len(word) + 1) * letter
    slack = 0 if _is_finished(line) else 1.5 * line.size
    return (
        right - line.right < needed + slack
        and line.right - line.left > 0.4 * (right - left)
        and not is_marker(line.text)
    )


def _is_full_in_narrow_block(paragraph: list[Line], line: Line) -> bool:
    """A quotation or an abstract has a right edge of its own, which its lines share."""
    last = paragraph[-1]
    if _is_finished(last):
        return len(paragraph) > 1 and abs(paragraph[-2].right - last.right) < 0.1 * last.size
    level = any(abs(other.right - last.right) < 0.6 * last.size for other in [*paragraph[-2:-1], line])
    in_sentence = len(paragraph) > 1 or any(mark in last.text for mark in "，,。")
    return level and in_sentence and last.right - last.left > 14 * last.size and not marker_of(line.text)


def _indent(line: Line, last: Line) -> float:
    """How many font sizes further in than `last` the line starts."""
    beside = line.column[0] >= last.column[2] or last.column[0] >= line.column[2]
    return (line.left - last.left - (line.column[0] - last.column[0] if beside else 0)) / last.size


def _is_indented_anew(paragraph: list[Line], line: Line, finished: bool) -> bool:
    last = paragraph[-1]
    indent = _indent(line, last)
    if not finished:
        return last.column is line.column and (line.left > last.right or line.right < last.left - 4 * last.size)
    if len(paragraph) > 1:
        return abs(indent) > 0.8
    return indent > 0.8 and not marker_of(last.text)


def _is_inside_sentence(marker: Marker, paragraph: list[Line], line: Line) -> bool:
    """For a line that starts like a clause, after a full one that stops in mid-sentence."""
    first, last = paragraph[0], paragraph[-1]
    if marker.depth == BULLET:
        return False
    if _BEFORE_A_NUMBER.search(last.text[-2:]):
        return True
    opening = marker_of(first.text)
    if is_marker(line.text) or (opening and opening.depth < ARTICLE):
        return False
    is_sibling = opening is not None and opening.depth == marker.depth and abs(_indent(line, first)) < 0.8
    if (
        is_sibling
        or (len(paragraph) > 1 and abs(_indent(line, last)) > 0.8)
        or (opening and _indent(line, first) < -0.8)
    ):
        return False
    if marker.weak:
        return True
    return not (is_wide(last.text[-1]) or marker.opens_list or _LAST_BUT_ONE_ITEM.search(last.text[-4:]))
