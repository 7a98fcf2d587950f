"""The passages that a conversation has retrieved, under the numbers by which they are cited."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field

from sopdesk.answering.answers import Withheld
from sopdesk.retrieval.results import Dispute, Finding, Passage
from sopdesk.text.service import Service


@dataclass
class Evidence:
    passages: list[Passage] = field(default_factory=list)
    searches: int = 0
    hits: int = 0  # passages that this run's searches returned
    withheld: list[Withheld] = field(default_factory=list)
    finding: Annotated[Finding | None, Field(exclude=True)] = None  # of the last search
    nearest: Passage | None = None  # the best of the first search that found any
    service: Service | None = None  # the asker's, if a search picked a bracket by it
    disputes: list[Dispute] = field(default_factory=list)

    def take(self, finding: Finding) -> None:
        self.finding, self.service = finding, finding.service or self.service
        self.disputes += [each for each in finding.disputes if each not in self.disputes]

    def number(self, passage: Passage) -> int:
        for index, known in enumerate(self.passages):
            if known.passage_id == passage.passage_id and known.text in passage.text:
                self.passages[index] = passage
                return index + 1
        self.passages.append(passage)
        return len(self.passages)

    def get(self, number: int) -> Passage | None:
        return self.passages[number - 1] if 1 <= number <= len(self.passages) else None
