"""First come, first served. Were all questions to share the cores at once, all would finish last."""

import asyncio
import heapq
import itertools
import threading
import time
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager

from sopdesk.errors import BusyError


class Line:
    """For work that keeps a core busy. Any thread and any event loop may join it."""

    def __init__(self, at_once: int) -> None:
        self.most_waiting: int | None = None
        self._free, self._lock, self._numbers = at_once, threading.Lock(), itertools.count()
        self._waiting: list[tuple[int, int, Future[None]]] = []  # a heap, by ticket

    def __len__(self) -> int:
        return len(self._waiting)

    def ticket(self) -> "Ticket":
        return Ticket(self, next(self._numbers))

    def require_room(self) -> None:
        if self.most_waiting is not None and not self._free and len(self) >= self.most_waiting:
            raise BusyError("Too many questions are waiting. Try again in a few seconds.")

    async def enter(self, number: int, is_new: bool) -> None:
        place = number, next(self._numbers), (called := Future[None]())
        called.set_running_or_notify_cancel()  # so that only `leave` ends it
        with self._lock:
            if self._free:
                self._free -= 1
                return
            if is_new:
                self.require_room()
            heapq.heappush(self._waiting, place)
        try:
            await asyncio.wrap_future(called)
        except BaseException:
            with self._lock:
                if was_waiting := place in self._waiting:
                    self._waiting.remove(place)
                    heapq.heapify(self._waiting)
            if not was_waiting:
                self.leave()
            raise

    def leave(self) -> None:
        with self._lock:
            if not self._waiting:
                self._free += 1
                return
            called = heapq.heappop(self._waiting)[2]
        called.set_result(None)


class Ticket:
    """One question's. It keeps its number, so a question that has begun goes before those that came later."""

    def __init__(self, line: Line, number: int) -> None:
        self._line, self._number, self._is_new = line, number, True
        self._waits, self._waiting_since, self.waited = 0, 0.0, 0.0

    def clock(self) -> float:
        """Seconds that stand still while it waits, for its time limits."""
        return (self._waiting_since if self._waits else time.monotonic()) - self.waited

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Only its first turn can be refused."""
        is_new, self._is_new = self._is_new, False
        self._waiting_since = self._waiting_since if self._waits else time.monotonic()
        self._waits += 1
        try:
            await self._line.enter(self._number, is_new)
        finally:
            self._waits -= 1
            self.waited += 0 if self._waits else time.monotonic() - self._waiting_since
        try:
            yield
        finally:
            self._line.leave()
