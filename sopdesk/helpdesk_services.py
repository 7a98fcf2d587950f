"""A desk's services for HR. Each is made on use, with the rights of the desk's caller."""

from typing import TYPE_CHECKING

from sopdesk.access.callers import Caller
from sopdesk.encoders.loading import Encoders
from sopdesk.knowledge.conflicts.review import Conflicts
from sopdesk.knowledge.conflicts.sweep import Sweep
from sopdesk.runs.gap_vectors import GapVectors
from sopdesk.runs.retrying import GapRetries, Trial
from sopdesk.settings import Day, Settings, checked_day
from sopdesk.store.database import Database
from sopdesk.store.knowledge_bases import DEFAULT

if TYPE_CHECKING:
    from sopdesk.helpdesk.handoffs import Handoffs
    from sopdesk.helpdesk.topics import SensitiveTopics
    from sopdesk.helpdesk.upcoming import Upcoming
    from sopdesk.helpdesk.verified_files import VerifiedFiles
    from sopdesk.runs.gaps import Gap, GapReport, GapStatus
    from sopdesk.runs.insights import Insights


class HelpdeskServices:
    settings: Settings
    _database: Database
    _encoders: Encoders
    _trial: Trial
    _gap_vectors: GapVectors
    _gap_retries: GapRetries
    _sweep: Sweep
    _caller: Caller

    @property
    def conflicts(self) -> Conflicts:
        return Conflicts(self._database, self._sweep, self._trial.searcher.catalogues, self.settings, self._caller)

    @property
    def handoffs(self) -> "Handoffs":
        from sopdesk.helpdesk.handoffs import Handoffs

        return Handoffs(self._database, self._trial.topics, self.settings, self._caller)

    @property
    def sensitive_topics(self) -> "SensitiveTopics":
        from sopdesk.helpdesk.topics import SensitiveTopics

        return SensitiveTopics(self._database, self._caller)

    @property
    def verified_answers(self) -> "VerifiedFiles":
        from sopdesk.helpdesk.verified_files import VerifiedFiles

        return VerifiedFiles(self._database, self._encoders, self.settings, self._caller)

    @property
    def gap_report(self) -> "GapReport":
        from sopdesk.runs.gaps import GapReport

        return GapReport(self._database, self._gap_vectors, self._gap_retries, self.settings, self._caller)

    def gaps(
        self,
        *,
        days: int | None = None,
        quickly: bool = False,
        knowledge_base: str | None = None,
        status: "GapStatus" = "open",
    ) -> "list[Gap]":
        """Unanswered and down-rated questions, grouped by meaning, most frequent first.

        `quickly` embeds and tries again only a few questions, and leaves the rest to a server.
        """
        return self.gap_report.find(days, knowledge_base, status, quickly)

    def insights(self, *, days: int = 30, knowledge_base: str | None = None) -> "Insights":
        """Questions, steps, latency and tokens, day by day."""
        from sopdesk.runs.insights import insights

        return insights(self._database, self.settings, self._caller, days, knowledge_base)

    def upcoming(self, knowledge_base: str = DEFAULT, *, on: Day = None, questions: int = 30) -> "Upcoming":
        """What will have changed by that day; by default, the next on which an edition starts or ends."""
        from sopdesk.helpdesk.upcoming import Forecast

        forecast = Forecast(self._database, self._trial, self.settings, self._caller)
        return forecast.of(knowledge_base, checked_day(on), questions)
