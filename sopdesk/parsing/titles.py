"""Finds the line that is a document's title."""

import re
from collections.abc import Sequence

from sopdesk.parsing.blocks import Block, Heading, Paragraph, Table
from sopdesk.text.fold import squash
from sopdesk.text.markers import Rank, is_list_item, leading_marker
from sopdesk.text.quantities import find_quantities

CAPTION_BYTES = 60  # 20 Chinese characters, or ten words

_OPENING_BLOCKS = 4  # a letterhead, a logo's text or a version may stand above the title
_SENTENCE_MARKS = re.compile(r"[。，；：！？,;:!?]|\.$")
_COMPANY = re.compile(r"(?:公司|集[團团]|\b(?:Ltd|Inc|LLC|Limited|Corporation)\.?)$")


def is_caption(text: str, width: int = CAPTION_BYTES) -> bool:
    """Short, and not a sentence."""
    return 0 < len(text.encode()) <= width and not _SENTENCE_MARKS.search(text)


def title_index(blocks: Sequence[Block], known_names: Sequence[str]) -> int | None:
    """Which block is the title. `known_names` are the file's name and any title that it declares."""
    opening = {
        index: block
        for index, block in enumerate(blocks[:-1][:_OPENING_BLOCKS])
        if not isinstance(block, Table) and not leading_marker(block.text) and not is_list_item(block.text)
    }
    names = set(map(squash, known_names)) - {""}
    for index, block in opening.items():
        if squash(block.text) in names and (isinstance(block, Heading) or _reads_as_title(block)):
            return index
    first = next((index for index, block in enumerate(blocks) if isinstance(block, Heading)), 0)
    heading = opening.get(first)
    if (
        isinstance(heading, Heading)
        and (first == 0 or heading.level == 1)
        and _stands_over(heading, blocks[first + 1 :])
    ):
        return first
    is_letterhead = 0 in opening and _COMPANY.search(opening[0].text)
    plain = (index for index in ((1, 0) if is_letterhead else (0,)) if isinstance(opening.get(index), Paragraph))
    return next((index for index in plain if _reads_as_title(opening[index])), None)


def _stands_over(heading: Heading, rest: Sequence[Block]) -> bool:
    """Chapters are often set in the same type as the title. So is the first section, straight under it."""
    rivals = [block for block in rest if isinstance(block, Heading) and block.level <= heading.level]
    is_bare = bool(rivals) and rest[0] is rivals[0]
    return is_bare or all((marker := leading_marker(rival.text)) and marker.rank <= Rank.CHAPTER for rival in rivals)


def _reads_as_title(line: Heading | Paragraph) -> bool:
    """A year may be part of a title. A line with a measure in it is a rule."""
    measures = [quantity for quantity in find_quantities(line.text[:200]) if quantity.unit != "number"]
    return is_caption(line.text, 2 * CAPTION_BYTES) and not measures
