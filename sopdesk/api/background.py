"""Runs that go on when their client has left, as A2A tasks and the console's questions do."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing

from sopdesk.answering.answers import Event, Started
from sopdesk.api.problems import log_if_unexpected

log = logging.getLogger(__name__)

GRACE_SECONDS = 8  # that a stopping server gives its tasks, and so has time left to tell their clients

Progress = asyncio.Queue[Event | Exception | None]


class Background:
    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()

    def start(
        self, events: AsyncGenerator[Event, None], on_interrupted: Callable[[str], None] = lambda _: None
    ) -> Progress:
        """The queue gets the events, then any error, then None. `on_interrupted` gets the id if the server stops."""
        return self._begin(events, on_interrupted)[0]

    async def detached(self, events: AsyncGenerator[Event, None]) -> AsyncGenerator[Event, None]:
        """The same events, but closing this leaves the run going. One that still waits its turn is dropped."""
        progress, task = self._begin(events, lambda _: None)
        has_begun = False
        try:
            while (event := await progress.get()) is not None:
                has_begun = True
                if isinstance(event, Exception):
                    raise event
                yield event
        finally:
            if not has_begun:
                task.cancel()

    def _begin(
        self, events: AsyncGenerator[Event, None], on_interrupted: Callable[[str], None]
    ) -> tuple[Progress, asyncio.Task[None]]:
        progress: Progress = asyncio.Queue()
        task = asyncio.create_task(_carry_on(events, progress, on_interrupted))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return progress, task

    def interrupt(self) -> None:
        for task in self._tasks:
            if not task.cancelling():
                task.cancel()

    async def close(self) -> None:
        self.interrupt()
        await asyncio.gather(*self._tasks, return_exceptions=True)


async def _carry_on(
    events: AsyncGenerator[Event, None], progress: Progress, on_interrupted: Callable[[str], None]
) -> None:
    run_id = None
    try:
        async with aclosing(events):
            async for event in events:
                run_id = event.run_id if isinstance(event, Started) else run_id
                progress.put_nowait(event)
    except asyncio.CancelledError:
        if run_id:
            await asyncio.to_thread(on_interrupted, run_id)
        raise
    except Exception as error:
        log_if_unexpected(log, error, "A task failed")
        progress.put_nowait(error)
    finally:
        progress.put_nowait(None)
