"""Files that are read as parts of one document: a mail's attachments, or all that is in an archive."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import PurePosixPath

from sopdesk.errors import InvalidInputError
from sopdesk.parsing.archives import inside
from sopdesk.parsing.blocks import Block, Heading, Reading
from sopdesk.parsing.doubts import doubt, doubtful_pages
from sopdesk.parsing.readers import SUFFIXES, formats, read
from sopdesk.read_limits import ReadLimits


def read_parts(parts: Iterable[tuple[str, Callable[[], bytes]]], limits: ReadLimits, level: int) -> Reading:
    """Each under its name. One that cannot be read is a warning. They have no pages, as each would count from 1."""
    blocks: list[Block] = []
    warnings: list[str] = []
    parts = list(parts)
    for name, load in parts:
        suffix = PurePosixPath(name).suffix.lower()
        try:
            if suffix not in SUFFIXES:
                raise InvalidInputError("it is not a type that sopdesk reads")
            # They share the room to unpack in, or each level could multiply it.
            room = replace(inside(limits), unpacked_bytes=limits.unpacked_bytes // min(len(parts), 16))
            part = read(load(), name, room)
        except InvalidInputError as error:
            if not (suffix in formats.IMAGE_SUFFIXES and "no text" in str(error)):
                warnings.append(f"{name} was not read: {str(error).rstrip('.')}")
            continue
        blocks.append(Heading(name, level))
        blocks += [
            replace(each, level=each.level + level, page=None)
            if isinstance(each, Heading)
            else replace(each, page=None)
            for each in part.blocks
        ]
        warnings += [f"{name}: {warning}" for warning in part.warnings]
        warnings += [doubt(None, f"in {name} may have been misread")] * bool(doubtful_pages(part.warnings))
    return Reading(tuple(blocks), warnings=tuple(warnings))
