"""A server's threads for what must not wait behind an ingest."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sopdesk.errors import SopdeskError

_EVERY_SECONDS, _PAUSE_AFTER_A_FAULT, _GRACE_SECONDS = 1.0, 30.0, 5.0

log = logging.getLogger(__name__)


@contextmanager
def repeating(name: str, chore: Callable[[], None]) -> Iterator[None]:
    stopping = threading.Event()

    def repeat() -> None:
        while not stopping.wait(_EVERY_SECONDS):
            try:
                chore()
            except Exception as error:  # whatever it was, the next round must still come
                cause = {"cause": str(error)} if isinstance(error, SopdeskError) else {}
                log.error("%s_paused", name, exc_info=not cause, extra={"fields": cause})
                stopping.wait(_PAUSE_AFTER_A_FAULT)

    thread = threading.Thread(target=repeat, name=name, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join(_GRACE_SECONDS)
