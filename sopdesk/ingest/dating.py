"""Decides from which day a file's text holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from sopdesk.store.editions import Edition, in_force


@dataclass(frozen=True)
class Dating:
    history: Sequence[Edition]
    given: date | None  # --effective-from
    today: date
    is_in_folder: bool  # found in a folder, and not named for itself

    def edition_with(self, digest: str) -> Edition | None:
        """The edition that already holds these bytes for the day in question."""
        day = self.given or self.today
        candidates = [in_force(self.history, day)]
        if self.given is None or self.is_in_folder:  # next year's rules must not take over early for lying there
            candidates += [edition for edition in self.history if (edition.effective_from or date.min) > day]
        return next((edition for edition in candidates if edition and edition.digest == digest), None)

    def start_of(self, digest: str) -> tuple[date | None, list[str]]:
        """With its cautions. If the document is not in force yet, new text corrects the last edition."""
        if same := self.edition_with(digest):
            return same.effective_from, []
        if self.given or not self.history:
            return self.given, []
        starts = self.today if in_force(self.history, self.today) else self.history[-1].effective_from
        return starts, self._cautions(starts)

    def overwritten(self, starts: date | None, digest: str) -> list[str]:
        return [
            f"It takes the place of edition {each.number}, which has the same date. To take that back: sopdesk doc undo"
            for each in self.history
            if each.effective_from == starts and each.digest != digest
        ]

    def new_day(self, same: Edition) -> date | None:
        """For stored text whose date was forgotten a moment ago, or whose change has been put off."""
        return self.given if self._asks_another_day(same) and (same.effective_from or date.min) >= self.today else None

    def why_unmoved(self, same: Edition) -> list[str]:
        if self._asks_another_day(same):
            return [
                f"Edition {same.number} has this text and is in force already, so {self.given} was not applied. "
                f"To move it: sopdesk doc edit --edition {same.number} --effective-from {self.given}"
            ]
        if not self.given and same is not self.history[-1]:
            return [f"Another text takes over on {self.history[-1].effective_from}. See: sopdesk doc history"]
        return []

    def _asks_another_day(self, same: Edition) -> bool:
        return self.given not in (None, same.effective_from) and not self.is_in_folder

    def _cautions(self, starts: date | None) -> list[str]:
        pending = [each.effective_from for each in self.history if (each.effective_from or date.min) > self.today]
        if not pending:
            return []
        if starts != self.today:
            return [f"It is not in force yet, so this corrects its edition of {starts}."]
        return [
            f"This text holds from today until the edition of {pending[0]} takes over. If it was meant to correct that "
            f"one, remove it with `sopdesk doc delete --edition N`, and ingest with --effective-from {pending[0]}."
        ]


def expired(expiry: date | None, starts: date | None) -> list[str]:
    if expiry and expiry <= (starts or date.min):
        return [f"It expires on {expiry}, so this edition will not answer. See: sopdesk doc reinstate"]
    return []
