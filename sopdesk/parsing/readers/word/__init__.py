"""Word documents, from their XML: python-docx's paragraphs miss tables, text boxes, numbers and tracked changes."""

import re
from collections.abc import Callable, Iterator

from sopdesk.errors import UnreadableDocumentError
from sopdesk.parsing.blocks import Block, Heading, Paragraph, Reading, Table
from sopdesk.parsing.readers.package import Element, Package
from sopdesk.parsing.readers.pictures import Pictures
from sopdesk.parsing.readers.word.body import Story
from sopdesk.parsing.readers.word.numbering import Numbering
from sopdesk.parsing.readers.word.styles import Styles, style_of
from sopdesk.text.fold import squash

# What is left of "Page 1 of 3" or "第1頁，共3頁" without the numbers.
_PAGE_WORDS = re.compile(r"(?:page|of|p|[第页共次码数])*")


def read_word(package: Package, main: str, read_part: Callable[[bytes, str], Reading]) -> Reading:
    """`read_part` reads a file that was inserted whole, as exporters do with HTML."""
    warnings: list[str] = []

    def linked(kind: str) -> Element | None:
        part = package.linked(main, kind)
        return package.xml(part) if part else None

    def read_inserted(part: str | None) -> list[Block]:
        try:
            return list(read_part(package.read(part), part).blocks) if part else []
        except UnreadableDocumentError as error:
            warnings.append(f"an inserted document was left out: {error}")
            return []

    document = package.xml(main)
    styles = Styles(linked("styles"))
    numbering = Numbering(linked("numbering"), styles)
    pictures = Pictures()
    body = Story(package, main, styles, numbering, read_inserted, pictures).blocks(document)
    margins: dict[str, list[str]] = {"headerReference": [], "footerReference": []}
    parts = {package.target(main, reference): reference.tag for reference in document.iter(*margins)}
    for part, kind in parts.items():
        if part:
            root = package.xml(part)
            for watermark in root.iter("textpath"):
                watermark.clear()
            margins[kind] += _lines(Story(package, part, styles, numbering, read_inserted, is_margin=True).blocks(root))
    said = [squash(" ".join(_lines(body)))] if any(margins.values()) else []
    headers, footers = (list(_not_yet_said(lines, said)) for lines in margins.values())
    if count := sum(1 for _ in document.iter("OLEObject")):
        warnings.append(f"{count} embedded object(s) were not read; add them as files of their own")
    return Reading((*headers, *body, *footers), _title(document, styles, body), (*warnings, *pictures.warnings))


def _title(document: Element, styles: Styles, body: list[Block]) -> str | None:
    """The first heading, if it is in the Title style. The title in a file's properties is often a template's."""
    headings = (p for p in document.iter("p") if styles.heading_level(p) and p.find(".//t") is not None)
    if (first := next(headings, None)) is None or styles.name(style_of(first)) != "title":
        return None
    return next((block.text for block in body if isinstance(block, Heading)), None)


def _lines(blocks: list[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Table):
            yield from (" ".join(filter(None, dict.fromkeys(row))) for row in block.rows)
        else:
            yield block.text


def _not_yet_said(lines: list[str], said: list[str]) -> Iterator[Paragraph]:
    """A header or footer is kept once, because a version or date often stands only there."""
    for line in lines:
        if not _PAGE_WORDS.fullmatch(squash(line)) and not any(squash(line) in text for text in said):
            said.append(squash(line))
            yield Paragraph(line)
