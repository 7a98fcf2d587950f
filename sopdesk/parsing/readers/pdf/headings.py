"""Tells headings from paragraphs, by the bookmarks and by size and weight."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from sopdesk.parsing.blocks import Block, Heading, Paragraph, Table
from sopdesk.parsing.readers.pdf.lines import is_wide
from sopdesk.parsing.readers.pdf.markers import BULLET, marker_of
from sopdesk.parsing.readers.pdf.model import Passage, usual_size
from sopdesk.parsing.readers.pdf.wrapping import Vocabulary, before_break
from sopdesk.text.addresses import with_addresses
from sopdesk.text.fold import squash

_LONGEST = 120  # in Latin letters; a Chinese character counts as three
_DEEPEST = 6
_SENTENCE = re.compile(r"[。；;，,]$|。|[a-z]{2}\.$|[:：].{0,20}\d|(?:[.…·] ?){5}")

_Style = tuple[int, bool, int]  # the more prominent sorts first


@dataclass(frozen=True)
class Bookmark:
    title: str
    level: int
    page: int | None


def to_blocks(items: list[Passage | Table], bookmarks: list[Bookmark]) -> list[Block]:
    items = _join_split_titles(items, bookmarks)
    passages = {index: item for index, item in enumerate(items) if isinstance(item, Passage) and item.size}
    marked = _bookmarked(passages, bookmarks)
    styled = _styled(passages)
    levels = _levels(passages, marked, styled)
    blocks: list[Block] = []
    for index, item in enumerate(items):
        if isinstance(item, Table):
            blocks.append(item)
            continue
        text = with_addresses(item.text, item.links) if item.links else item.text
        if index in levels:
            blocks.append(Heading(item.text, min(levels[index], _DEEPEST), item.page))
        if index not in levels or text != item.text:  # an address is no part of a section's name
            blocks.append(Paragraph(text, item.page, item.page_turns))
    return blocks


def _join_split_titles(items: list[Passage | Table], bookmarks: list[Bookmark]) -> list[Passage | Table]:
    """A title that its author broke over two lines is whole in its bookmark."""
    titles = {squash(bookmark.title) for bookmark in bookmarks}
    joined: list[Passage | Table] = []
    for item in items:
        last = joined[-1] if joined and titles else None
        if isinstance(last, Passage) and isinstance(item, Passage) and last.page == item.page:
            text = before_break(last.text, item.text, Vocabulary()) + item.text
            if (
                len(text) <= _LONGEST
                and squash(text) in titles
                and titles.isdisjoint([squash(last.text), squash(item.text)])
            ):
                joined[-1] = replace(item, text=text, links=last.links + item.links)
                continue
        joined.append(item)
    return joined


def _bookmarked(passages: dict[int, Passage], bookmarks: list[Bookmark]) -> dict[int, int]:
    """The outline's level for each passage that a bookmark names, with or without its number."""
    waiting: dict[tuple[int | None, str], list[int]] = defaultdict(list)
    for bookmark in bookmarks:
        waiting[bookmark.page, squash(bookmark.title)].append(bookmark.level)
    levels = {}
    for index, passage in passages.items() if waiting else ():
        if len(passage.text) > 2 * _LONGEST or passage.text.endswith("。"):
            continue
        marker = marker_of(passage.text)
        unnumbered = passage.text[len(marker.text) :] if marker else passage.text.lstrip("0123456789")
        titles = filter(None, (squash(passage.text), squash(unnumbered)))
        if found := next(filter(None, (waiting.get((page, t)) for t in titles for page in (passage.page, None))), None):
            levels[index] = found.pop(0)
    return levels


def _styled(passages: dict[int, Passage]) -> list[int]:
    """The passages that are short and stand out from the body."""
    prose = [passage for passage in passages.values() if not _could_be_heading(passage.text)]
    everything = list(passages.values())
    is_mostly_lists = 4 * sum(len(p.text) for p in prose) < sum(len(p.text) for p in everything)
    body_size = usual_size(everything if is_mostly_lists else prose)
    body_is_bold = 2 * sum(passage.bold for passage in prose) > len(prose)

    def stands_out(passage: Passage) -> bool:
        heavier = (
            passage.bold and not body_is_bold and passage.size > 0.95 * body_size and not passage.text[0].islower()
        )
        return passage.size > 1.12 * body_size or heavier

    found = [index for index, passage in passages.items() if stands_out(passage) and _could_be_heading(passage.text)]
    # A run of lines in one style with nothing under them is a list, a cover or a form.
    alike = {i for i in found if i + 1 in passages and _style(passages[i]) == _style(passages[i + 1])}
    return [index for index in found if index not in alike or (index - 1 not in alike and index + 1 not in alike)]


def _could_be_heading(text: str) -> bool:
    if len(text) > _LONGEST or len(text) + 2 * sum(map(is_wide, text)) > _LONGEST or _SENTENCE.search(text):
        return False
    marker = marker_of(text)
    return sum(map(str.isalpha, text)) > 1 and not (marker and marker.depth == BULLET)


def _style(passage: Passage) -> _Style:
    marker = marker_of(passage.text)
    return -round(passage.size), not passage.bold, marker.depth if marker else -1


def _levels(passages: dict[int, Passage], marked: dict[int, int], styled: list[int]) -> dict[int, int]:
    """Each style is a level deeper than the one above it, except where the outline gives its level."""
    outline_levels = {_style(passages[index]): level for index, level in marked.items()}
    style_levels: dict[_Style, int] = {}
    level = above_outline = 0
    for style in sorted({_style(passages[index]) for index in (*marked, *styled)}):
        if style in outline_levels:
            level = above_outline + outline_levels[style]
        else:
            level += 1
            above_outline += not any(known <= style for known in outline_levels)
        style_levels[style] = level
    levels = {index: style_levels[_style(passages[index])] for index in styled}
    return levels | {index: above_outline + level for index, level in marked.items()}
