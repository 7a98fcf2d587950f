"""Lists that are read a page at a time."""

from collections.abc import Callable, Iterator, Sequence
from typing import Generic, TypeVar

from pydantic import BaseModel

from sopdesk.errors import InvalidInputError

DEFAULT_LIMIT, MAX_LIMIT = 100, 1000

Item = TypeVar("Item")


class Page(BaseModel, Generic[Item], frozen=True):
    items: list[Item]
    next_cursor: str | None = None


def offset_of(cursor: str | None, limit: int) -> int:
    if not 1 <= limit <= MAX_LIMIT:
        raise InvalidInputError(f"limit must be from 1 to {MAX_LIMIT}, not {limit}.")
    if cursor and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 10):
        raise InvalidInputError("That cursor is not one that a list returned. Leave it out to start again.")
    return int(cursor or 0)


def page_from(items: Sequence[Item], offset: int, limit: int) -> Page[Item]:
    """`items` start at `offset`, and run past `limit` if there are more."""
    return Page(items=list(items[:limit]), next_cursor=str(offset + limit) if len(items) > limit else None)


def page_of(everything: Sequence[Item], cursor: str | None, limit: int) -> Page[Item]:
    offset = offset_of(cursor, limit)
    return page_from(everything[offset:], offset, limit)


def every_item(fetch: Callable[[str | None], Page[Item]]) -> Iterator[Item]:
    page = fetch(None)
    yield from page.items
    while page.next_cursor:
        page = fetch(page.next_cursor)
        yield from page.items
