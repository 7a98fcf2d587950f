"""Takes running headers, footers, page numbers and watermarks out of the pages."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from sopdesk.parsing.blocks import Paragraph
from sopdesk.parsing.readers.pdf.lines import box_of, cells_of, clean, rows_of
from sopdesk.parsing.readers.pdf.markers import marker_of
from sopdesk.parsing.readers.pdf.model import Grid, Page, Row, links_of, usual_size
from sopdesk.text.addresses import with_addresses
from sopdesk.text.fold import squash

_MARGIN = 0.14  # of the page's height: the outermost running line lies within it
_DEEPEST = 0.25
_MOST_LINES = 5
_NEARBY = (-2, -1, 1, 2)  # left and right pages often differ, and so do chapters
_DRIFT = 8  # points, for scans

_COUNT = r"(?:\d{1,4}|[一二三四五六七八九十]{1,4})"
_PAGE_LABEL = re.compile(
    rf"第 ?{_COUNT} ?(?:/ ?\d{{1,4}} ?)?[頁页](?:[ ,，/／]{{0,3}}共 ?{_COUNT} ?[頁页])?"
    rf"|共 ?{_COUNT} ?[頁页][ ,，/]{{0,3}}"
    r"|(?:[頁页] ?[次碼码數数]?|\bpage|\bp\.)[ :：]{0,3}\d{1,4}(?: ?(?:of|/|／|之) ?\d{1,4})?",
    re.IGNORECASE,
)
_BARE_NUMBER = re.compile(
    r"[-–—－~(\[ ]{0,3}(?:\d{1,3}(?: ?(?:/|of) ?\d{1,4})?|[ivx]{1,5}|[IVX]{1,5}|[一二三四五六七八九十]{1,3})"
    r"[-–—－~)\] ]{0,3}"
)
_NUMBER = re.compile(r"\d{1,4}")
_TOTAL = re.compile(r"共|[/／]|\bof\b")
_EDGE_NUMBER = re.compile(r"^\d{1,4} ?[-–—|·•]|[-–—|·•] ?\d{1,4}(?: ?/ ?\d{1,4})?[ –—-]*$")


@dataclass(frozen=True)
class _Candidate:
    """A row or a table near the top or the bottom of a page."""

    source: Row | Grid
    cells: tuple[str, ...]
    depth: float  # from the edge of the page
    clearance: float  # to the text further in, beyond the page's usual gap between lines
    size: float

    @property
    def text(self) -> str:
        return " ".join(self.cells)


def remove_running_text(pages: list[Page]) -> tuple[list[Page], list[Paragraph]]:
    """The pages without it, and each line of it once, on the first page that has it. Any of them may hold a fact."""
    body_size = usual_size(span for page in pages for span in page.spans)
    edges = [_candidates(page) for page in pages]
    removed: list[list[_Candidate]] = [[] for _ in pages]
    for side in (0, 1):
        candidates = [edge[side] for edge in edges]
        for index, running in enumerate(_running(candidates, body_size)):
            removed[index].extend(running)

    stamps = Counter(text for page in pages for text in set(page.asides))
    lines = Counter(candidate.text for running in removed for candidate in running)
    kept: dict[str, Paragraph] = {}
    known: set[str] = set()
    said = {""}
    stripped = []
    for index, (page, running) in enumerate(zip(pages, removed, strict=True)):
        repeated = [text for text in page.asides if stamps[text] > 1]
        for candidate in running:
            keys, cells = _keys(candidate, index), _without_page_number(candidate, lines[candidate.text] > 1)
            parts, text = set(map(squash, cells)), " ".join(cells)  # facing pages swap the parts of a line
            if known.isdisjoint(keys) and not parts <= said:
                links = () if isinstance(candidate.source, Grid) else links_of(candidate.source)
                kept.setdefault(squash(text), Paragraph(with_addresses(text, links), page.number))
            known |= keys
            said |= parts
        for text in repeated:
            kept.setdefault(squash(text), Paragraph(text, page.number))
        stripped.append(_without(page, running, repeated))
    if not any(page.spans or page.grids for page in stripped):
        return pages, []  # what repeats is all there is
    return stripped, list(kept.values())


def _candidates(page: Page) -> tuple[list[_Candidate], list[_Candidate]]:
    """Those at the top and those at the bottom, each from the edge inwards."""
    _, page_top, _, page_bottom = page.box
    height = page_bottom - page_top
    items: list[Row | Grid] = [*rows_of(page.spans), *page.grids]
    boxes = [(item.box if isinstance(item, Grid) else box_of(item), item) for item in items]
    from_top = sorted(((box[1] - page_top, box[3] - page_top, item) for box, item in boxes), key=lambda each: each[0])
    from_bottom = sorted(
        ((page_bottom - box[3], page_bottom - box[1], item) for box, item in boxes), key=lambda each: each[0]
    )
    gaps = [below[0] - above[1] for above, below in pairwise(from_top)]
    usual_gap = max(0, min(median(gaps), 12)) if len(gaps) > 4 else 4

    def near_edge(placed: list[tuple[float, float, Row | Grid]]) -> list[_Candidate]:
        found = []
        for index, (near, far, item) in enumerate(placed[:_MOST_LINES]):
            if far > _DEEPEST * height or placed[0][0] > _MARGIN * height:
                break
            clearance = (placed[index + 1][0] if index + 1 < len(placed) else height) - far - usual_gap
            if isinstance(item, Grid):
                cells = tuple(dict.fromkeys(cell for row in item.rows for cell in row if cell))
                found.append(_Candidate(item, cells, near, height, 0))
            else:
                cells = tuple(clean(cell.text) for cell in cells_of(item))
                found.append(_Candidate(item, cells, near, clearance, usual_size(item)))
        return found

    return near_edge(from_top), near_edge(from_bottom)


def _running(candidates: list[list[_Candidate]], body_size: float) -> list[list[_Candidate]]:
    """For one edge of every page: the candidates that repeat, up to a break that sets them off from the body."""
    keys = [[_keys(each, index) for each in page] for index, page in enumerate(candidates)]
    seen: dict[tuple[int, str], list[_Candidate]] = defaultdict(list)
    for index, page in enumerate(candidates):
        for candidate, own_keys in zip(page, keys[index], strict=True):
            for key in own_keys:
                seen[index, key].append(candidate)

    def repeats(index: int, position: int) -> bool:
        own = candidates[index][position]
        twins = (
            twin for step in _NEARBY for key in keys[index][position] for twin in seen.get((index + step, key), ())
        )
        return any(
            abs(twin.depth - own.depth) < _DRIFT and abs(twin.size - own.size) <= 0.2 * own.size for twin in twins
        )

    repeating = [[repeats(index, position) for position in range(len(page))] for index, page in enumerate(candidates)]
    # Where most pages have text of their own, a line that repeats does so by chance.
    votes: Counter[int] = Counter()
    for page, flags in zip(candidates, repeating, strict=True):
        for candidate, flag in zip(page, flags, strict=True):
            votes[round(candidate.depth / _DRIFT)] += 1 if flag else -1

    steady = [
        [flag and votes[round(each.depth / _DRIFT)] > 0 for each, flag in zip(page, flags, strict=True)]
        for page, flags in zip(candidates, repeating, strict=True)
    ]
    counts = [_count_set_off(page, flags, body_size) for page, flags in zip(candidates, steady, strict=True)]
    # On some pages the body comes right up to a header that stands clear on the others.
    proven = Counter(key for page, count in zip(keys, counts, strict=True) for own in page[:count] for key in own)
    for index, page in enumerate(candidates):
        while counts[index] < len(page) and steady[index][counts[index]]:
            if max(proven[key] for key in keys[index][counts[index]]) < 2:
                break
            counts[index] += 1
    return [page[:count] for page, count in zip(candidates, counts, strict=True)]


def _count_set_off(candidates: list[_Candidate], repeating: list[bool], body_size: float) -> int:
    """How many of the outermost candidates repeat and are told from the body by a gap, small print or a page number."""
    small = [candidate.size < 0.93 * body_size for candidate in candidates]
    count = 0
    for position, (candidate, repeats) in enumerate(zip(candidates, repeating, strict=True)):
        clear = candidate.clearance > 0.4 * body_size
        if not repeats and not (_is_page_number(candidate.text) and (clear or not candidate.text.isdigit())):
            break
        numbered = _is_page_number(candidate.text) or _without_page_label(candidate.text) != candidate.text
        if clear or numbered or (small[position] and len(candidate.cells) <= 3):
            count = position + 1
        if candidate.clearance > body_size and candidate.size and not any(small[position + 1 : position + 2]):
            break
    return count


def _without_page_label(text: str) -> str:
    is_sentence = text.endswith(("。", ".")) or "，" in _PAGE_LABEL.sub("", text)
    return _PAGE_LABEL.sub(lambda label: label[0] if is_sentence and not _TOTAL.search(label[0]) else "#", text)


def _keys(candidate: _Candidate, index: int) -> set[str]:
    """What stays the same from page to page: the text, with a number that counts the pages reduced to its offset."""
    text = _without_page_label(candidate.text)
    keys = {text.replace(" ", "")}
    if marker_of(text) and not _is_page_number(text):  # Article 3 may well open page 3
        return keys
    for number in list(_NUMBER.finditer(text))[:12]:
        before, after = text[: number.start()], text[number.end() :]
        alone = any(
            cell.strip("-–— ") == number[0] or (_BARE_NUMBER.fullmatch(cell) and number[0] in cell)
            for cell in candidate.cells
            if not (isinstance(candidate.source, Grid) and cell.isdigit())  # grade 3 may well be on page 3
        )
        at_an_end = (not after.strip("-–/ 0123456789") and before.rstrip().endswith(tuple("-–—|·•"))) or (
            not before and after.lstrip().startswith(tuple("-–—|·•"))
        )
        if alone or at_an_end:
            keys.add(f"{before}<{int(number[0]) - index}>{after}".replace(" ", ""))
    return keys


def _is_page_number(text: str) -> bool:
    return bool(_BARE_NUMBER.fullmatch(text)) or (
        bool(_PAGE_LABEL.search(text)) and not squash(_PAGE_LABEL.sub("", text))
    )


def _without_page_number(candidate: _Candidate, is_constant: bool) -> list[str]:
    """A number that is the same on every page, such as an extension, counts no pages."""
    if _is_page_number(candidate.text):
        return []
    cells = [_PAGE_LABEL.sub("", cell) for cell in candidate.cells]
    if not is_constant and cells == list(candidate.cells) and not isinstance(candidate.source, Grid):
        worded = [cell for cell in cells if not _BARE_NUMBER.fullmatch(cell)]
        cells = worded if worded != cells else [_EDGE_NUMBER.sub("", candidate.text, count=1)]
    return [text for cell in cells if (text := cell.strip(" |·•-–—,，"))]


def _without(page: Page, running: list[_Candidate], stamps: list[str]) -> Page:
    gone = [box_of(each.source) for each in running if not isinstance(each.source, Grid)]
    return replace(
        page,
        spans=[span for span in page.spans if not any(top <= span.middle <= bottom for _, top, _, bottom in gone)],
        grids=[grid for grid in page.grids if not any(grid is each.source for each in running)],
        asides=[text for text in page.asides if text not in stamps and not _is_page_number(text)],
    )
