"""A header or footer is kept once, because a version, a date or whom the rules are for often stands only there."""

import re
from collections.abc import Iterable, Iterator

from sopdesk.parsing.blocks import Block, Paragraph, Table
from sopdesk.text.fold import squash

# What is left of "Page 1 of 3" or "第1頁，共3頁" without the numbers.
_PAGE_WORDS = re.compile(r"(?:page|of|p|[第页共次码数])*")


def lines_of(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Table):
            yield from (" ".join(filter(None, dict.fromkeys(row))) for row in block.rows)
        else:
            yield block.text


def not_yet_said(lines: Iterable[str], said: list[str]) -> list[Block]:
    """`said` holds squashed texts, and gains the lines that are kept."""
    kept: list[Block] = []
    for line in lines:
        words = squash(line)
        if not _PAGE_WORDS.fullmatch(words) and not any(words in text for text in said):
            said.append(words)
            kept.append(Paragraph(line))
    return kept
