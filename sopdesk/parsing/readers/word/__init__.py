"""Word documents, from their XML: python-docx's paragraphs miss tables, text boxes, numbers and tracked changes."""

from collections.abc import Callable

from sopdesk.errors import UnreadableDocumentError
from sopdesk.parsing.blocks import Block, Heading, Reading
from sopdesk.parsing.readers.margins import lines_of, not_yet_said
from sopdesk.parsing.readers.package import Element, Package
from sopdesk.parsing.readers.pictures import Pictures
from sopdesk.parsing.readers.white_text import white_text_warnings
from sopdesk.parsing.readers.word.body import Story
from sopdesk.parsing.readers.word.colours import Colours
from sopdesk.parsing.readers.word.numbering import Numbering
from sopdesk.parsing.readers.word.styles import Styles, style_of
from sopdesk.text.fold import squash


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
    margins: dict[str, list[str]] = {"headerReference": [], "footerReference": []}
    kinds = {package.target(main, reference): reference.tag for reference in document.iter(*margins)}
    roots = {part: package.xml(part) for part in kinds if part}
    colours = Colours(styles, [document, *roots.values()])
    body = Story(package, main, styles, numbering, colours, read_inserted, pictures).blocks(document)
    for part, root in roots.items():
        for watermark in root.iter("textpath"):
            watermark.clear()
        story = Story(package, part, styles, numbering, colours, read_inserted, is_margin=True)
        margins[kinds[part]] += lines_of(story.blocks(root))
    said = [squash(" ".join(lines_of(body)))] if any(margins.values()) else []
    headers, footers = (not_yet_said(lines, said) for lines in margins.values())
    warnings += white_text_warnings(colours.removed)
    if count := sum(1 for _ in document.iter("OLEObject")):
        warnings.append(f"{count} embedded object(s) were not read; add them as files of their own")
    return Reading((*headers, *body, *footers), _title(document, styles, body), (*warnings, *pictures.warnings))


def _title(document: Element, styles: Styles, body: list[Block]) -> str | None:
    """The first heading, if it is in the Title style. The title in a file's properties is often a template's."""
    headings = (p for p in document.iter("p") if styles.heading_level(p) and p.find(".//t") is not None)
    if (first := next(headings, None)) is None or styles.name(style_of(first)) != "title":
        return None
    return next((block.text for block in body if isinstance(block, Heading)), None)
