"""The process in which files are read. See `isolation`."""

import logging
import os
import pickle
import signal
import sys
import warnings

from sopdesk.errors import SopdeskError, UnreadableDocumentError
from sopdesk.parsing.document import ParsedDocument, structure
from sopdesk.parsing.readers import read
from sopdesk.read_limits import ReadLimits


def _parse(data: bytes, name: str, limits: ReadLimits, charset: str | None) -> ParsedDocument | SopdeskError:
    try:
        return structure(read(data, name, limits, charset), name)
    except SopdeskError as refusal:
        cause = str(refusal).rstrip(".")  # readers word theirs as a clause
        return type(refusal)(f"{cause[:1].upper()}{cause[1:]}.")
    except Exception as error:  # parsers raise anything on a damaged file
        return UnreadableDocumentError(f"It could not be read, and may be damaged ({type(error).__name__}: {error}).")


def main() -> None:
    warnings.simplefilter("ignore")
    logging.disable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a library that prints must not garble the replies
    while True:
        try:
            request = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        pickle.dump(_parse(*request), replies)
        replies.flush()


if __name__ == "__main__":
    main()
