"""Printing. Results go to stdout; progress, warnings and errors go to stderr."""

import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from pydantic import BaseModel

    from sopdesk.ingest.report import OnProgress, Progress
    from sopdesk.store.paging import Page

Item = TypeVar("Item")

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: object) -> str:
    """File names and models' words must not steer the terminal."""
    return _CONTROL_CHARACTERS.sub("", str(text))


def say(text: object = "", end: str = "\n") -> None:
    print(plain(text), end=end, flush=True)


def note(text: object) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def complain(text: str) -> None:
    note(f"Error: {text}")


def say_json(value: "BaseModel") -> None:
    print(value.model_dump_json(indent=2))


def say_result(value: "BaseModel", as_json: bool, in_words: str) -> None:
    say_json(value) if as_json else say(in_words.strip())


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.cells import cell_len

    cells = [list(header), *(["-" if cell in (None, "") else plain(cell) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        say("  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip())


def say_list(
    fetch: Callable[[str | None], "Page[Item]"],
    as_json: bool,
    header: Sequence[str],
    row_of: Callable[[Item], Sequence[object]],
    when_empty: str = "",
) -> None:
    """Every page of a list."""
    from sopdesk.store.paging import Page, every_item

    items = list(every_item(fetch))
    if as_json:
        say_json(Page(items=items))
    elif items:
        say_table(header, map(row_of, items))
    else:
        note(when_empty)


@contextmanager
def showing_progress() -> Iterator["OnProgress"]:
    """A bar at a terminal, and a line a file in a log."""
    from rich import progress as bars
    from rich.console import Console

    if not sys.stderr.isatty():
        last = -1

        def log_line(progress: "Progress") -> None:
            nonlocal last
            if int(progress.done) != last:
                last = int(progress.done)
                note(f"[{last + 1}/{progress.total}] {progress.document}")

        yield log_line
        return
    columns = (bars.BarColumn(), bars.MofNCompleteColumn(), bars.TextColumn("{task.description}", markup=False))
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda now: bar.update(task, completed=now.done, total=now.total, description=plain(now.document))


class StderrHandler(logging.Handler):
    """Looks stderr up each time, so that messages appear above a progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        note(self.format(record))


def short(question: str) -> str:
    line = " ".join(question.split())
    return line if len(line) <= 60 else f"{line[:59]}…"
