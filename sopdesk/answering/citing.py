"""Turns the passage numbers that a model writes into citations numbered from 1, while its text streams."""

import re

from sopdesk.answering.drafts import MARKER, NOT_FOUND_MARK, Cited, Draft
from sopdesk.answering.evidence import Evidence
from sopdesk.retrieval.results import Passage
from sopdesk.text.fold import fold

ANY_MARK = re.compile(rf"{MARKER.pattern}|{re.escape(NOT_FOUND_MARK)}", re.IGNORECASE)
_UNFINISHED_MARK = re.compile(r"[\[【][^\[【\]】\n]{0,50}\Z")


def read_draft(text: str, evidence: Evidence) -> Draft:
    reader = DraftReader(evidence)
    reader.add(text)
    reader.finish()
    return reader.draft


class DraftReader:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._text = self._held_back = self._last_claim = ""
        self._says_not_found = False
        self._unknown_numbers: list[int] = []
        self._cited: dict[tuple[Passage, str | None], Cited] = {}  # in order of citation

    @property
    def draft(self) -> Draft:
        return Draft(self._text, tuple(self._cited.values()), self._says_not_found, tuple(self._unknown_numbers))

    def add(self, piece: str) -> str:
        """The text that can be shown now. What may be the start of a marker waits for the next piece."""
        pending = self._held_back + piece.encode(errors="replace").decode()
        unfinished = _UNFINISHED_MARK.search(pending)
        ready = unfinished.start() if unfinished else len(pending)
        self._held_back = pending[ready:]
        return self._show(pending[:ready])

    def finish(self) -> str:
        rest, self._held_back = self._held_back, ""
        return self._show(rest)

    def _show(self, text: str) -> str:
        shown, position = len(self._text), 0
        for mark in ANY_MARK.finditer(text):
            self._append(text[position : mark.start()])
            position = mark.end()
            if mark[1] is None:
                self._says_not_found = True
            else:
                self._last_claim = MARKER.split(self._text.rstrip().rpartition("\n")[2])[-1].strip() or self._last_claim
                self._append("".join(self._renumbered(int(number)) for number in re.findall(r"\d+", mark[1])))
        self._append(text[position:])
        return self._text[shown:]

    def _append(self, text: str) -> None:
        self._text += text if self._text else text.lstrip()

    def _renumbered(self, number: int) -> str:
        passage = self._evidence.get(number)
        if passage is None:
            self._unknown_numbers.append(number)
            return ""
        key = passage, _verbatim(self._last_claim, passage)
        self._cited.setdefault(key, Cited(*key, self._last_claim))
        return f"[{list(self._cited).index(key) + 1}]"


def _verbatim(claim: str, passage: Passage) -> str | None:
    """The passage's own words, if the claim is a block quote of them."""
    quoted = claim.removeprefix("> ")
    start = fold(passage.text).find(fold(quoted)) if quoted and quoted != claim else -1
    return passage.text[start : start + len(quoted)] if start >= 0 else None
