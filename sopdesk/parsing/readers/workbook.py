"""Excel workbooks, as displayed. The XML is read directly: openpyxl gives merges, hidden rows and formulas
without a value only by loading everything twice, and fails on styles that Excel accepts."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries
from openpyxl.utils.escape import unescape

from sopdesk.parsing.blocks import Block, Heading, Paragraph, Reading
from sopdesk.parsing.readers.cell_format import display
from sopdesk.parsing.readers.drawing import shape_blocks
from sopdesk.parsing.readers.grid import EMPTY, Cell, Row, check_size
from sopdesk.parsing.readers.inline import raised, struck
from sopdesk.parsing.readers.margins import lines_of, not_yet_said
from sopdesk.parsing.readers.package import Element, Package, attribute, integer
from sopdesk.parsing.readers.sheet_extras import add_links, margin_lines
from sopdesk.parsing.readers.sheet_layout import sheet_blocks
from sopdesk.parsing.readers.symbols import in_font, is_symbol_font
from sopdesk.parsing.readers.white_text import is_white, white_in_theme, white_text_warnings
from sopdesk.text.fold import squash

# These formats follow the settings of whoever opens the file, so they get a form that nobody can misread.
_LOCAL_FORMATS = {
    **dict.fromkeys((14, 27, 28, 29, 30, 36, 50, 51, 52, 53, 54, 57, 58), "yyyy-mm-dd"),
    **dict.fromkeys((32, 34, 55), "h:mm"),
    **dict.fromkeys((33, 35, 56), "h:mm:ss"),
    **dict.fromkeys((5, 6), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 44), "#,##0.00;(#,##0.00)"),
    42: "#,##0;(#,##0)",
    22: "yyyy-mm-dd h:mm",
    31: 'yyyy"年"m"月"d"日"',
}
_DEFAULT_NAME = re.compile(r"(?:sheet|工作表) ?\d*", re.IGNORECASE)
_TRUE = ("1", "true")
_LAST_COLUMN, _LAST_ROW = 16384, 2**20
_UNSAVED = "formula(s) have no saved value; open the file in Excel and save it again"
_NAMES_A_COLOUR = re.compile(r"\[(?:black|blue|cyan|green|magenta|red|yellow|color)", re.IGNORECASE)


@dataclass(frozen=True)
class _Style:
    number_format: str | None = None
    is_bold: bool = False
    is_struck: bool = False
    symbol_font: str = ""
    has_white_ink: bool = False
    has_white_ground: bool = True


_PLAIN = _Style()


def read_workbook(package: Package, main: str, is_converted: bool) -> Reading:
    root = package.xml(main)
    values = _Values(package, main, root, is_converted)
    sheets = root.findall("sheets/sheet")
    named: list[tuple[str, list[Block]]] = []
    warnings: list[str] = []
    said: list[str] = []
    cells = 0
    for sheet in sheets:
        name, part = sheet.get("name", ""), package.target(main, sheet)
        if sheet.get("state", "visible") != "visible":
            warnings.append(f"hidden sheet {name!r} was left out")
        elif part is None:
            warnings.append(f"sheet {name!r} is missing from the file")
        else:
            check_size(cells := cells + package.read(part).count(b"</v>"))
            blocks, problems = _sheet(package, part, values, said)
            named += [(name, blocks)] if blocks else []
            warnings += [f"sheet {name!r}: {count} {problem}" for problem, count in problems.items()]
    warnings += white_text_warnings(values.white_pieces)
    if len(named) == 1 and _DEFAULT_NAME.fullmatch(named[0][0]):
        return Reading(tuple(named[0][1]), warnings=tuple(warnings))
    return Reading(tuple(b for name, blocks in named for b in (Heading(name, 1), *blocks)), warnings=tuple(warnings))


class _Values:
    def __init__(self, package: Package, main: str, workbook: Element, is_converted: bool) -> None:
        strings, styles = package.linked(main, "sharedStrings"), package.linked(main, "styles")
        self._package, self._main = package, main
        items = package.xml(strings).iter("si") if strings else ()
        self._strings = [_plain_or_rich(item) for item in items]
        self._styles = dict(enumerate(_styles(package.xml(styles), is_converted, self._is_white))) if styles else {}
        self._counts_from_1904 = any(one.get("date1904") in _TRUE for one in workbook.iter("workbookPr"))
        self._rich_texts: dict[tuple[Element, _Style, bool], str] = {}
        self.white_pieces = 0

    def cell(self, element: Element, is_painted: Callable[[Element], bool]) -> Cell:
        style = self._styles.get(int(element.get("s") or 0)) or _PLAIN
        text = self._text(element, style)
        if not isinstance(text, str):
            key = (text, style, style.has_white_ground and not is_painted(element))
            if key not in self._rich_texts:
                self._rich_texts[key] = "".join(self._run_text(run, *key[1:]) for run in text.iterchildren("t", "r"))
            text = self._rich_texts[key]
        elif style.has_white_ink and style.has_white_ground and text.strip() and not is_painted(element):
            self.white_pieces += 1
            return EMPTY
        elif style.symbol_font:
            text = in_font(text, style.symbol_font)
        if style.is_struck and "~~" not in text:  # a cell's font is that of its first run
            text = "\n".join(map(struck, text.splitlines()))
        return Cell.of(text, style.is_bold)

    def _run_text(self, run: Element, style: _Style, is_on_white: bool) -> str:
        text, font = unescape((run.text if run.tag == "t" else run.findtext("t")) or ""), run.find("rPr")
        if (
            is_on_white
            and text.strip()
            and (style.has_white_ink if font is None else self._is_white(font.find("color")))
        ):
            self.white_pieces += 1
            return " "
        text = in_font(text, attribute(run.find("rPr/rFont")) or style.symbol_font * (font is None))
        if _has(font, "strike"):
            return "\n".join(map(struck, text.split("\n")))
        return text if run.find("rPr/vertAlign[@val='superscript']") is None else raised(text)

    def _is_white(self, colour: Element | None) -> bool:
        if colour is None or colour.get("tint", "").startswith("-"):
            return False
        if colour.get("theme") == "0":
            return self._has_white_theme
        if colour.get("indexed") in ("1", "9"):
            palette = colour.getroottree().findall("colors/indexedColors/rgbColor")
            return all(is_white(one.get("rgb")) for one in palette[int(colour.get("indexed", "")) :][:1])
        return is_white(colour.get("rgb"))

    @cached_property
    def _has_white_theme(self) -> bool:
        return "lt1" in white_in_theme(self._package, self._main)

    def _text(self, element: Element, style: _Style) -> str | Element:
        kind, value = element.get("t", "n"), None
        for child in element:  # much quicker than a search
            if child.tag == "is":
                return _plain_or_rich(child)
            value = child.text if child.tag == "v" else value
        if not value or not value.strip():
            return ""
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return "TRUE" if value in _TRUE else "FALSE"
        if kind == "d":
            return value.removesuffix("Z").removesuffix("T00:00:00").replace("T", " ")
        try:
            return display(float(value), style.number_format, self._counts_from_1904) if kind == "n" else value
        except ValueError:
            return value


def _plain_or_rich(item: Element) -> str | Element:
    """Without the phonetic guides. Text in runs can only be read together with its cell's style."""
    first = item[0] if len(item) else item
    return unescape(first.text or "") if first.tag == "t" and (len(item) == 1 or item.find("r") is None) else item


def _has(font: Element | None, switch: str) -> bool:
    return font is not None and any(one.get("val", "1") in _TRUE for one in font.iter(switch))


def _styles(root: Element, is_converted: bool, is_white_colour: Callable[[Element | None], bool]) -> list[_Style]:
    own = {integer(one, "numFmtId") or 0: one.get("formatCode", "") for one in root.iterfind("numFmts/numFmt")}
    if is_converted:  # LibreOffice spells out the local date format in the American way
        own = {number: code.replace("m/d/yyyy", "yyyy-mm-dd") for number, code in own.items()}
    formats: dict[int, str] = {**BUILTIN_FORMATS, **_LOCAL_FORMATS, **own}
    fonts = dict(enumerate(root.iterfind("fonts/font")))
    fills = dict(enumerate(root.iterfind("fills/fill/*")))
    styles = []
    for style in root.iterfind("cellXfs/xf"):
        font, fill = fonts.get(integer(style, "fontId") or 0), fills.get(integer(style, "fillId") or 0)
        code = formats.get(integer(style, "numFmtId") or 0)
        name, ink = (None, None) if font is None else (attribute(font.find("name")), font.find("color"))
        pattern = "none" if fill is None else fill.get("patternType", "none" if fill.tag == "patternFill" else "")
        has_white_ground = pattern == "none" or (
            fill is not None and pattern == "solid" and is_white_colour(fill.find("fgColor"))
        )
        has_white_ink = is_white_colour(ink) and not _NAMES_A_COLOUR.search(code or "")
        symbol_font = name if name and is_symbol_font(name) else ""
        styles.append(_Style(code, _has(font, "b"), _has(font, "strike"), symbol_font, has_white_ink, has_white_ground))
    return styles


class _Paint:
    """Where a sheet has colours that its cells' styles do not tell: from tables, conditions or a picture."""

    def __init__(self, package: Package, part: str, root: Element) -> None:
        self._package, self._part, self._root = package, part, root

    def covers(self, cell: Element) -> bool:
        if not self._areas or not (place := cell.get("r")):
            return bool(self._areas)
        row, column = coordinate_to_tuple(place)
        return any(left <= column <= right and top <= row <= bottom for left, top, right, bottom in self._areas)

    @cached_property
    def _areas(self) -> list[tuple[int, int, int, int]]:
        root, package = self._root, self._package
        if root.find("picture") is not None or package.linked(self._part, "pivotTable"):
            return [(1, 1, _LAST_COLUMN, _LAST_ROW)]
        ranges = [one.get("sqref") or one.findtext("sqref") or "" for one in root.iter("conditionalFormatting")]
        tables = (package.target(self._part, one) for one in root.iterfind("tableParts/tablePart"))
        ranges += [package.xml(table).get("ref", "") for table in tables if table]
        areas = map(range_boundaries, set(" ".join(ranges).split()))
        return [(left or 1, top or 1, right or _LAST_COLUMN, end or _LAST_ROW) for left, top, right, end in areas]


def _sheet(package: Package, part: str, values: _Values, said: list[str]) -> tuple[list[Block], Counter[str]]:
    root = package.xml(part)
    problems: Counter[str] = Counter()
    cells, hidden_rows = _cells(root, values, _Paint(package, part, root).covers, problems)
    problems[_UNSAVED] -= add_links(package, part, root, cells)
    rows, columns = sorted({row for row, _ in cells}), sorted({column for _, column in cells})
    check_size(len(rows) * len(columns))
    _spread_merges(root, cells, rows, columns)
    hidden_columns = {
        column
        for span in root.iterfind("cols/col")
        if _is_hidden(span)
        for column in range(integer(span, "min") or 0, min(integer(span, "max") or 0, _LAST_COLUMN) + 1)
    }
    problems["hidden row(s) were left out"] = len(hidden_rows.intersection(rows))
    problems["hidden column(s) were left out"] = len(hidden_columns.intersection(columns))
    columns = [column for column in columns if column not in hidden_columns]
    grid: list[Row] = []
    for above, row in zip([0, *rows], rows, strict=False):
        if row > above + 1 and not any(cells.get((row, c), EMPTY) is cells.get((above, c)) for c in columns):
            grid += [()] * min(row - above - 1, 2)
        if row not in hidden_rows:
            grid.append([cells.get((row, column), EMPTY) for column in columns])
    blocks = sheet_blocks(grid)
    if drawing := package.linked(part, "drawing"):
        address_of = partial(package.address, drawing)
        blocks += [block for shape in package.xml(drawing).iter("txBody") for block in shape_blocks(shape, address_of)]
    if blocks and root.find("headerFooter/*") is not None:
        said += map(squash, lines_of(block for block in blocks if isinstance(block, Paragraph)))
        header, footer = (not_yet_said(margin_lines(root, kind), said) for kind in ("Header", "Footer"))
        blocks = header + blocks + footer
    return blocks, +problems


def _is_hidden(line: Element) -> bool:
    """Rows in a folded group are one click away, and count as shown."""
    return line.get("hidden") in _TRUE and not integer(line, "outlineLevel")


def _cells(
    root: Element, values: _Values, is_painted: Callable[[Element], bool], problems: Counter[str]
) -> tuple[dict[tuple[int, int], Cell], set[int]]:
    cells: dict[tuple[int, int], Cell] = {}
    hidden_rows = set()
    # A filter that someone left switched on hides rows that still hold.
    is_filtered = root.find("autoFilter/filterColumn") is not None or root.find("sheetPr[@filterMode='1']") is not None
    row = 0
    for line in root.iterfind("sheetData/row"):
        row, column = integer(line, "r") or row + 1, 0
        if _is_hidden(line) and not is_filtered:
            hidden_rows.add(row)
        for element in line.iterchildren("c"):
            column = coordinate_to_tuple(place)[1] if (place := element.get("r")) else column + 1
            if len(element) and (cell := values.cell(element, is_painted)).blocks:
                cells[row, column] = cell
            elif element.find("f") is not None and element.get("t") != "str" and not element.findtext("v"):
                problems[_UNSAVED] += 1
    return cells, hidden_rows


def _spread_merges(root: Element, cells: dict[tuple[int, int], Cell], rows: list[int], columns: list[int]) -> None:
    """Only over the rows and columns in use: a merge may run to the sheet's edge."""
    covered = 0
    for merge in root.iterfind("mergeCells/mergeCell"):
        left, top, right, bottom = range_boundaries(merge.get("ref", "A1"))
        if left and top and right and bottom and (cell := cells.get((top, left))):
            down = rows[bisect_left(rows, top) : bisect_right(rows, bottom)]
            across = columns[bisect_left(columns, left) : bisect_right(columns, right)]
            check_size(covered := covered + len(down) * len(across))
            cells.update(dict.fromkeys(product(down, across), cell))
