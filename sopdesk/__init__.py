"""Answers employees' questions from HR and SOP documents. What `__all__` does not list is private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sopdesk.access.callers import Caller
    from sopdesk.answering.answers import Answer, Citation, Delta, PendingApproval, Reset, Started, Step
    from sopdesk.desk import Desk
    from sopdesk.errors import SopdeskError, ToolError
    from sopdesk.ingest.planning import Upload
    from sopdesk.ingest.report import IngestReport
    from sopdesk.jobs.queue import Job
    from sopdesk.retrieval.results import Passage, SearchResult
    from sopdesk.runs.gaps import Gap
    from sopdesk.runs.records import RunRecord
    from sopdesk.tools.python import tool

__all__ = [
    "Answer",
    "Caller",
    "Citation",
    "Delta",
    "Desk",
    "Gap",
    "IngestReport",
    "Job",
    "Passage",
    "PendingApproval",
    "Reset",
    "RunRecord",
    "SearchResult",
    "SopdeskError",
    "Started",
    "Step",
    "ToolError",
    "Upload",
    "tool",
]

# Imported on first use, so that `sopdesk --help` and the reader process start quickly.
_MODULES = (
    "errors",
    "retrieval.results",
    "answering.answers",
    "desk",
    "tools.python",
    "jobs.queue",
    "runs.records",
    "runs.gaps",
)


def __getattr__(name: str) -> Any:
    if name in __all__:
        for module in _MODULES:
            if found := getattr(import_module(f"sopdesk.{module}"), name, None):
                return found
    raise AttributeError(f"module 'sopdesk' has no attribute {name!r}")
