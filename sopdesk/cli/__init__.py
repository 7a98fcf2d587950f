"""The command line. Each command parses, calls and prints, and imports what it needs only when it runs."""

import io
import os
import sys

from sopdesk.cli.app import app
from sopdesk.cli.output import complain
from sopdesk.errors import SopdeskError


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would otherwise pipe Chinese in a legacy code page
            stream.reconfigure(encoding="utf-8", errors="replace")
    arguments = sys.argv[1:]
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    debug = "--debug" in options
    if debug:  # taken here, so that it may stand anywhere on the line
        arguments.remove("--debug")
    try:
        app(arguments, prog_name="sopdesk")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except Exception as error:
        if debug:
            raise
        expected = isinstance(error, SopdeskError | OSError)
        complain(str(error) if expected else f"{type(error).__name__}: {error}. Run again with --debug for details.")
        sys.exit(1)
