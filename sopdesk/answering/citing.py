"""Turns the passage numbers that a model writes into citations numbered from 1, while its text streams."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from sopdesk.agent.prompt import NOT_FOUND_MARK
from sopdesk.answering.answers import Citation
from sopdesk.answering.lines import ranked_lines
from sopdesk.encoders.protocols import Reranker
from sopdesk.retrieval.results import Passage
from sopdesk.text.fold import fold
from sopdesk.text.locating import places_of
from sopdesk.text.sections import Section, page_at
from sopdesk.tools.context import Evidence

# [1] and [1, 2], and what models write instead: [^1], [Source 1], [n=1], 【1†source】.
MARKER = re.compile(
    r"[\[【](?:\^|n ?= ?|(?:[Ss]ource|[Pp]assage|[來来]源)[:：]? ?)?(\d{1,3}(?: ?[,，、] ?\d{1,3}){0,9})"
    r"(?:†\w{0,20})?[\]】]"
)
ANY_MARK = re.compile(rf"{MARKER.pattern}|{re.escape(NOT_FOUND_MARK)}", re.IGNORECASE)
_UNFINISHED_MARK = re.compile(r"[\[【][^\[【\]】\n]{0,50}\Z")


@dataclass(frozen=True)
class _Cited:
    passage: Passage
    quote: str | None  # when the model quoted it word for word


class CitedText:
    """One turn's text."""

    def __init__(self, evidence: Evidence) -> None:
        self.text = ""
        self.says_not_found = False
        self.unknown_numbers: list[int] = []
        self._evidence = evidence
        self._held_back = ""
        self._claims: dict[_Cited, str] = {}  # what each was first cited for, in order of citation
        self._last_claim = ""

    @property
    def passages(self) -> list[Passage]:
        return list(dict.fromkeys(cited.passage for cited in self._claims))

    def add(self, piece: str) -> str:
        """The text that can be shown now. What may be the start of a marker waits for the next piece."""
        pending = self._held_back + piece
        unfinished = _UNFINISHED_MARK.search(pending)
        ready = unfinished.start() if unfinished else len(pending)
        self._held_back = pending[ready:]
        return self._show(pending[:ready])

    def finish(self) -> str:
        rest, self._held_back = self._held_back, ""
        return self._show(rest)

    def citations(self, question: str, reranker: Callable[[], Reranker]) -> list[Citation]:
        found = []
        for n, (cited, claim) in enumerate(self._claims.items(), 1):
            passage = cited.passage
            quote = cited.quote or _supporting_line(question, claim, passage, reranker())
            places = places_of(quote, passage.text, self.text)
            page = page_at(passage.pages, places[0].start if places else 0) or passage.page
            found.append(Citation(**{**dict(passage), "page": page}, n=n, quote=quote))
        return found

    def under_evidence_numbers(self) -> tuple[str, dict[int, Passage]]:
        """The text as another agent of the same run can cite it, and the passages behind its numbers."""
        numbers = [self._evidence.number(cited.passage) for cited in self._claims]
        text = MARKER.sub(
            lambda mark: (
                "".join(f"[{n}]" for n in numbers[int(mark[1]) - 1 : int(mark[1])]) if mark[1].isdecimal() else ""
            ),
            self.text,
        )
        return text, {number: self._evidence.passages[number - 1] for number in numbers}

    def _show(self, text: str) -> str:
        shown, position = len(self.text), 0
        for mark in ANY_MARK.finditer(text):
            self._append(text[position : mark.start()])
            position = mark.end()
            if mark[1] is None:
                self.says_not_found = True
            else:
                self._last_claim = MARKER.split(self.text.rstrip().rpartition("\n")[2])[-1].strip() or self._last_claim
                self._append("".join(self._renumbered(int(number)) for number in re.findall(r"\d+", mark[1])))
        self._append(text[position:])
        return self.text[shown:]

    def _append(self, text: str) -> None:
        self.text += text if self.text else text.lstrip()

    def _renumbered(self, number: int) -> str:
        passage = self._evidence.get(number)
        if passage is None:
            self.unknown_numbers.append(number)
            return ""
        cited = _Cited(passage, _verbatim(self._last_claim, passage))
        self._claims.setdefault(cited, self._last_claim)
        return f"[{list(self._claims).index(cited) + 1}]"


def _verbatim(claim: str, passage: Passage) -> str | None:
    """The passage's own words, if the claim is a block quote of them."""
    quoted = claim.removeprefix("> ")
    start = fold(passage.text).find(fold(quoted)) if quoted and quoted != claim else -1
    return passage.text[start : start + len(quoted)] if start >= 0 else None


def _supporting_line(question: str, claim: str, passage: Passage, reranker: Reranker) -> str:
    lines = ranked_lines(question, [Section((passage.section,), passage.text)], reranker, claim=claim)
    return lines[0].text if lines else passage.text.partition("\n")[0]
