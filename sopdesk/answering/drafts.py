"""The text of one turn, with what it cites."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from sopdesk.answering.answers import Citation
from sopdesk.answering.evidence import Evidence
from sopdesk.answering.supporting import supporting_line
from sopdesk.encoders.protocols import Reranker
from sopdesk.retrieval.results import Dispute, Passage
from sopdesk.text.locating import places_of
from sopdesk.text.sections import page_at
from sopdesk.text.sentences import sentences_of
from sopdesk.text.terms import terms

NOT_FOUND_MARK = "[not_found]"
# [1] and [1, 2], and what models write instead: [^1], [Source 1], [n=1], 【1†source】.
MARKER = re.compile(
    r"[\[【](?:\^|n ?= ?|(?:[Ss]ource|[Pp]assage|[來来]源)[:：]? ?)?(\d{1,3}(?: ?[,，、] ?\d{1,3}){0,9})"
    r"(?:†\w{0,20})?[\]】]"
)


@dataclass(frozen=True)
class Cited:
    passage: Passage
    quote: str | None  # if it was quoted word for word
    claim: str = ""  # what it was first cited for

    def rests_on(self, dispute: Dispute) -> bool:
        """A written claim may rest on any sentence of its passage that it shares many words with."""
        if self.quote or not dispute.concerns(self.passage, self.passage.text):
            return dispute.concerns(self.passage, self.quote or "")
        sentences, said = sentences_of(self.passage.text), set(terms(self.claim))
        shared = [len(said.intersection(terms(each))) for each in sentences]
        likest = (each for each, count in zip(sentences, shared, strict=True) if 2 * count >= max(shared))
        return any(dispute.concerns(self.passage, each) for each in likest)


@dataclass(frozen=True)
class Draft:
    text: str = ""  # its [1] stands for the first of `cited`
    cited: tuple[Cited, ...] = ()
    says_not_found: bool = False
    unknown_numbers: tuple[int, ...] = ()  # cited, but never retrieved
    is_copied: bool = False  # from the documents, so no check could fault or mend it
    confidence: float | None = None
    is_unsure: bool = False
    is_disputed: bool = False
    rules: tuple[str, ...] = ()  # that search would quote; a line of one is cited with the rest of it

    @property
    def passages(self) -> list[Passage]:
        return list(dict.fromkeys(cited.passage for cited in self.cited))

    def citations(self, question: str, reranker: Callable[[], Reranker]) -> list[Citation]:
        found = []
        for n, cited in enumerate(self.cited, 1):
            passage = cited.passage
            if not (quote := cited.quote):
                before, _, after = self.text.partition(f"[{n}]")
                follows = MARKER.split(after.lstrip(" "))[0].partition("\n")[0]
                opens_its_line = not before.rpartition("\n")[2].strip()  # as small models write it
                claim = (opens_its_line and follows.strip()) or cited.claim
                line = supporting_line(question, claim, passage, reranker())
                quote = next((rule for rule in self.rules if line in rule and rule in passage.text), line)
            places = places_of(quote, passage.text, self.text)
            page = page_at(passage.pages, places[0].start if places else 0) or passage.page
            found.append(Citation(**{**dict(passage), "page": page}, n=n, quote=quote))
        return found

    def under_numbers_of(self, evidence: Evidence) -> tuple[str, dict[int, Passage]]:
        """The text as another agent of the same run can cite it, and the passages behind its numbers."""
        numbers = [evidence.number(cited.passage) for cited in self.cited]
        text = MARKER.sub(
            lambda mark: (
                "".join(f"[{n}]" for n in numbers[int(mark[1]) - 1 : int(mark[1])]) if mark[1].isdecimal() else ""
            ),
            self.text,
        )
        return text, {number: evidence.passages[number - 1] for number in numbers}


def as_text(text: str) -> str:
    """A document's own [1] must not read as a citation."""
    return MARKER.sub(lambda marker: f"［{marker[1]}］", text).replace(NOT_FOUND_MARK, "［not_found］")
