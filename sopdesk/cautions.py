"""What someone should know before a change is made. A person is asked first, and a script is told afterwards."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Self

from pydantic import BaseModel, Field

from sopdesk.errors import NeedsConfirmationError

_MOST_NAMED = 10


class Warned(BaseModel, frozen=True):
    """Something that can be the reply to a change."""

    warnings: list[str] = Field(default=[], exclude_if=lambda value: not value)

    def with_warnings(self, warnings: Iterable[str]) -> Self:
        return self.model_copy(update={"warnings": [*warnings]})


@dataclass
class _Listener:
    asks_first: bool
    heard: list[str] = field(default_factory=list)


_listener: ContextVar[_Listener | None] = ContextVar("cautions", default=None)


@contextmanager
def heeding(asks_first: bool) -> Iterator[list[str]]:
    """Collects the cautions given within. With `asks_first`, a change that has any is refused."""
    token = _listener.set(listener := _Listener(asks_first))
    try:
        yield listener.heard
    finally:
        _listener.reset(token)


def caution(*messages: str) -> list[str]:
    """Call this in the transaction of the change. Returns the messages, for the reply."""
    if listener := _listener.get():
        listener.heard += [message for message in messages if message not in listener.heard]
    return [*messages]


def ask_first(effects: Callable[[], Iterable[str]]) -> None:
    """What a deletion is meant to do. It is worked out only for a person, as it is no news afterwards."""
    if (listener := _listener.get()) and listener.asks_first:
        caution(*effects())


def require_confirmed() -> None:
    """Before each commit, so that one question covers all that the change would do."""
    if (listener := _listener.get()) and listener.asks_first and listener.heard:
        raise NeedsConfirmationError([*listener.heard])


def listed(names: Iterable[str]) -> str:
    every = [*dict.fromkeys(names)]
    more = len(every) - _MOST_NAMED
    return ", ".join(every[:_MOST_NAMED]) + (f" (+{more:,})" if more > 0 else "")
