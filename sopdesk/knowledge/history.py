"""What changed from one edition of a document to the next."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from pydantic import BaseModel

from sopdesk.store.editions import Edition
from sopdesk.text.sections import HEADING_SEPARATOR, Section


class Change(BaseModel, frozen=True):
    section: str
    removed: list[str]
    added: list[str]


class EditionChanges(Edition, frozen=True):
    changes: list[Change] | None  # null for the first edition


class _Line(NamedTuple):
    section: str
    text: str


def changes_between(earlier: Iterable[Section], later: Iterable[Section]) -> list[Change]:
    """Lines are matched by their text alone, so a clause that is only renumbered shows as a change of heading."""
    old, new = _lines(earlier), _lines(later)
    matcher = SequenceMatcher(None, [line.text for line in old], [line.text for line in new])
    changes = []
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            removed, added = _by_section(old[old_start:old_end]), _by_section(new[new_start:new_end])
            for section in removed | added:
                changes.append(Change(section=section, removed=removed.get(section, []), added=added.get(section, [])))
    return changes


def _lines(sections: Iterable[Section]) -> list[_Line]:
    lines: list[_Line] = []
    above: Sequence[str] = ()
    for section in sections:
        entered = [heading for heading in section.headings if heading not in above]
        if entered and section.text.startswith(entered[-1]):  # a clause's marker stands in its first line too
            entered.pop()
        path, above = HEADING_SEPARATOR.join(section.headings), section.headings
        lines += [_Line(path, text) for text in (*entered, *section.text.splitlines()) if text.strip()]
    return lines


def _by_section(lines: Sequence[_Line]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for section, its_lines in groupby(lines, lambda line: line.section):
        found.setdefault(section, []).extend(line.text for line in its_lines)
    return found
