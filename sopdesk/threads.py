"""Calls async code from plain code, and the other way round."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")

_RESERVED = ThreadPoolExecutor(32, "promptly")


async def promptly(work: Callable[[], Result]) -> Result:
    """Like asyncio.to_thread, on threads that searches and waits for a lock cannot use up."""
    return await asyncio.get_running_loop().run_in_executor(_RESERVED, work)


def run_sync(work: Coroutine[Any, Any, Result]) -> Result:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # as in a notebook
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, work).result()
    return asyncio.run(work)
