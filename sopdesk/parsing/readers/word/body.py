"""The paragraphs and tables of a Word document, in reading order."""

from collections.abc import Callable, Iterator

from sopdesk.parsing.blocks import Block, Heading, Paragraph
from sopdesk.parsing.readers.counters import format_counter
from sopdesk.parsing.readers.drawing import graphic_blocks, pasted_blocks, shape_blocks
from sopdesk.parsing.readers.grid import EMPTY, Cell, one_line, table_blocks
from sopdesk.parsing.readers.inline import with_links, without_links
from sopdesk.parsing.readers.package import Element, Package, attribute, integer
from sopdesk.parsing.readers.pictures import Pictures
from sopdesk.parsing.readers.word.colours import Colours
from sopdesk.parsing.readers.word.numbering import Numbering
from sopdesk.parsing.readers.word.runs import RunReader
from sopdesk.parsing.readers.word.styles import Styles, is_on, style_of

_LONGEST_HEADING = 200
_MAX_SPAN = 1000


class Story:
    """One part's run of text: the body, a header or a footer."""

    def __init__(
        self,
        package: Package,
        part: str,
        styles: Styles,
        numbering: Numbering,
        colours: Colours,
        read_inserted: Callable[[str | None], list[Block]],
        pictures: Pictures | None = None,
        is_margin: bool = False,
    ) -> None:
        self._package, self._part, self._styles, self._numbering = package, part, styles, numbering
        self._read_inserted, self._pictures = read_inserted, pictures
        self._link_part = part  # a note's links are listed with the notes
        self._runs = RunReader(styles, colours, self._note_mark, self._address, skip_page_numbers=is_margin)
        self._marks: dict[str, dict[str | None, str]] = {"footnote": {}, "endnote": {}}
        self._notes = {
            (kind, attribute(note, "id")): (notes, note)
            for kind in self._marks
            if (notes := package.linked(part, f"{kind}s"))
            for note in package.xml(notes)
        }

    def blocks(self, container: Element) -> list[Block]:
        blocks: list[Block] = []
        carried, attachments = "", []
        for element in _children(container, "p", "tbl", "altChunk"):
            if element.tag == "p":
                content = self._runs.read(element)
                carried += content.text
                attachments += content.attachments
                if self._runs_into_next(element, carried):
                    continue
                blocks += self._paragraph(element, carried)
            else:
                blocks += _lines(carried)
                is_table = element.tag == "tbl"
                blocks += self._table(element) if is_table else self._inserted(element)
            blocks += [block for attachment in attachments for block in self._attached(attachment)]
            carried, attachments = "", []
        return blocks + _lines(carried) + [block for attachment in attachments for block in self._attached(attachment)]

    def _address(self, link: Element) -> str | None:
        return self._package.address(self._link_part, link, attribute(link, "anchor"))

    def _inserted(self, chunk: Element) -> list[Block]:
        return self._read_inserted(self._package.target(self._part, chunk))

    def _runs_into_next(self, paragraph: Element, text: str) -> bool:
        """A paragraph whose mark is deleted or hidden has no end, and takes no number."""
        settings = paragraph.find("pPr")
        if settings is None:
            return False
        if settings.find("rPr/del") is not None or settings.find("rPr/moveFrom") is not None:
            return True
        return not text and is_on(self._styles.run_settings(settings, style_of(paragraph)).get("vanish"))

    def _paragraph(self, paragraph: Element, text: str) -> list[Block]:
        if not text.strip() and paragraph.find("pPr/sectPr") is not None:
            return []
        label = self._numbering.next_label(paragraph)
        if not text.strip() and label == "- ":
            return []
        text = label + text.strip()
        if self._styles.name(style_of(paragraph)).startswith("toc ") and _points_elsewhere(paragraph):
            return []  # a table of contents only repeats the headings, and would be found in their place
        level = self._styles.heading_level(paragraph)
        if level and (words := without_links(text)) and len(words) <= _LONGEST_HEADING and not words.endswith("。"):
            return [Heading(" ".join(words.split()), level)]
        return _lines(text)

    def _note_mark(self, reference: Element) -> str:
        kind = reference.tag.removesuffix("Reference")
        marks = self._marks[kind]
        number = format_counter(len(marks) + 1, "decimal" if kind == "footnote" else "lowerRoman")
        return marks.setdefault(attribute(reference, "id"), f"[{number}]")

    def _attached(self, element: Element) -> list[Block]:
        if element.tag == "txbxContent":
            return self.blocks(element)
        if element.tag == "txBody":  # shapes pasted from PowerPoint
            return shape_blocks(element)
        if element.tag in ("pic", "imagedata"):
            return pasted_blocks(self._package, self._part, element, self._pictures) if self._pictures else []
        if not element.tag.endswith("Reference"):
            return graphic_blocks(self._package, self._part, element)
        # A note follows the paragraph that cites it, because it often holds that clause's exception.
        kind, note_id = element.tag.removesuffix("Reference"), attribute(element, "id")
        if (kind, note_id) not in self._notes:
            return []
        outer, (self._link_part, note) = self._link_part, self._notes.pop((kind, note_id))
        text, self._link_part = one_line(self.blocks(note)), outer
        return [Paragraph(f"{self._marks[kind][note_id]} {text}")]

    def _table(self, table: Element) -> list[Block]:
        grid: list[list[Cell]] = []
        for row in _children(table, "tr"):
            if row.find("trPr/del") is not None:
                continue
            above = grid[-1] if grid else []
            cells = [EMPTY] * min(integer(row.find("trPr/gridBefore")) or 0, _MAX_SPAN)
            for element in _children(row, "tc"):
                if element.find("tcPr/cellDel") is not None:
                    continue
                if _continues(element, "vMerge") and len(cells) < len(above):
                    cell = above[len(cells)]
                elif _continues(element, "hMerge") and cells:
                    cell = cells[-1]
                else:
                    cell = Cell(tuple(self.blocks(element)), is_on(row.find("trPr/tblHeader")) or _stands_out(element))
                cells += [cell] * min(max(integer(element.find("tcPr/gridSpan")) or 1, 1), _MAX_SPAN)
            grid.append(cells)
        return table_blocks(grid)


def _points_elsewhere(paragraph: Element) -> bool:
    has_link = any(attribute(link, "anchor") for link in paragraph.iter("hyperlink"))
    return has_link or any("PAGEREF" in (code.text or "") for code in paragraph.iter("instrText"))


def _stands_out(cell: Element) -> bool:
    is_shaded = (attribute(cell.find("tcPr/shd"), "fill") or "auto").upper() not in ("AUTO", "FFFFFF")
    return is_shaded or all(is_on(run.find("rPr/b")) for run in cell.iter("r") if run.findtext("t"))


def _continues(cell: Element, merge: str) -> bool:
    setting = cell.find(f"tcPr/{merge}")
    return setting is not None and attribute(setting) != "restart"


def _lines(text: str) -> list[Block]:
    return [Paragraph(with_links(line.strip())) for line in text.split("\n") if line.strip()]


def _children(parent: Element, *tags: str) -> Iterator[Element]:
    """Content controls and tracked insertions may wrap a paragraph, a row or a cell."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag in ("sdt", "sdtContent", "customXml", "ins", "moveTo", "smartTag", "body"):
            yield from _children(child, *tags)
