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

    def start(self) -> date | None:
        """Of new text. If the document is not in force yet, it corrects the last edition."""
        if self.given or not self.history:
            return self.given
        return self.today if in_force(self.history, self.today) else self.history[-1].effective_from

    def asks_another_day(self, same: Edition) -> bool:
        return self.given not in (None, same.effective_from) and not self.is_in_folder

    def may_postpone(self, same: Edition) -> bool:
        """The date was forgotten a moment ago, or the change has been put off."""
        return (same.effective_from or date.min) >= self.today

    def cautions(self, starts: date | None) -> list[str]:
        pending = [each.effective_from for each in self.history if (each.effective_from or date.min) > self.today]
        if self.given or not pending:
            return []
        if starts != self.today:
            return [f"It is not in force yet, so this corrects its edition of {starts}."]
        return [
            f"This text holds from today until the edition of {pending[0]} takes over. If it was meant to correct that "
            f"one, remove it with `sopdesk doc delete --edition N`, and ingest with --effective-from {pending[0]}."
        ]
