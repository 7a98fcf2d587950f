"""Searches, sorts and pages a list that is short enough to load, by a page's `search`, `sort` and `cursor`."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from fastapi import Request

from sopdesk.store.paging import DEFAULT_LIMIT, MAX_LIMIT, Item, Page, every_item, page_of
from sopdesk.text.fold import has_words


def all_of(fetch: Callable[..., Page[Item]]) -> Iterable[Item]:
    return every_item(lambda cursor: fetch(limit=MAX_LIMIT, cursor=cursor))


def listing(
    request: Request,
    items: Iterable[Item],
    words_of: Callable[[Item], Iterable[str | None]],
    orders: Mapping[str, Callable[[Item], Any]] | None = None,
) -> Page[Item]:
    """An order whose name starts with "-" runs from the greatest."""
    search, sort = (request.query_params.get(name, "") for name in ("search", "sort"))
    found = [item for item in items if not search or has_words(search, *words_of(item))]
    if orders and sort in orders:
        found.sort(key=orders[sort], reverse=sort.startswith("-"))
    return page_of(found, request.query_params.get("cursor"), DEFAULT_LIMIT)
