"""Cautions at the command line: a question at a terminal, and otherwise a warning afterwards."""

import sys
from collections.abc import Callable
from typing import TypeVar

import typer

from sopdesk.cli.output import note
from sopdesk.errors import NeedsConfirmationError

Result = TypeVar("Result")


def confirmed(change: Callable[[], Result], yes: bool) -> Result:
    """`change` may be called twice. The first time it is rolled back."""
    from sopdesk.cautions import Warned, heeding

    asked: list[str] = []
    try:
        with heeding(asks_first=not yes and sys.stdin.isatty()) as heard:
            result = change()
    except NeedsConfirmationError as question:
        note("\n".join(asked := question.warnings))
        typer.confirm("Go on?", abort=True, err=True)
        result = change()
    for warning in dict.fromkeys([*heard, *(result.warnings if isinstance(result, Warned) else ())]):
        if warning not in asked:
            note(f"Warning: {warning}")
    return result
