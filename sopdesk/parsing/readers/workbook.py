"""Excel workbooks, as displayed. The XML is read directly: openpyxl gives merges, hidden rows and formulas
without a value only by loading everything twice, and fails on styles that Excel accepts."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from dataclasses import dataclass
from itertools import product

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries
from openpyxl.utils.escape import unescape

from sopdesk.parsing.blocks import Block, Heading, Reading
from sopdesk.parsing.readers.cell_format import display
from sopdesk.parsing.readers.drawing import shape_blocks
from sopdesk.parsing.readers.grid import EMPTY, Cell, Row, check_size
from sopdesk.parsing.readers.inline import raised, struck
from sopdesk.parsing.readers.package import Element, Package, integer
from sopdesk.parsing.readers.sheet_layout import sheet_blocks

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
_LAST_COLUMN = 16384


@dataclass(frozen=True)
class _Style:
    number_format: str | None = None
    is_bold: bool = False
    is_struck: bool = False


def read_workbook(package: Package, main: str, is_converted: bool) -> Reading:
    root = package.xml(main)
    values = _Values(package, main, root, is_converted)
    sheets = root.findall("sheets/sheet")
    named: list[tuple[str, list[Block]]] = []
    warnings: list[str] = []
    cells = 0
    for sheet in sheets:
        name, part = sheet.get("name", ""), package.target(main, sheet)
        if sheet.get("state", "visible") != "visible":
            warnings.append(f"hidden sheet {name!r} was left out")
        elif part is None:
            warnings.append(f"sheet {name!r} is missing from the file")
        else:
            check_size(cells := cells + package.read(part).count(b"</v>"))
            blocks, problems = _sheet(package, part, values)
            named += [(name, blocks)] if blocks else []
            warnings += [f"sheet {name!r}: {count} {problem}" for problem, count in problems.items()]
    if len(named) == 1 and _DEFAULT_NAME.fullmatch(named[0][0]):
        return Reading(tuple(named[0][1]), warnings=tuple(warnings))
    return Reading(tuple(b for name, blocks in named for b in (Heading(name, 1), *blocks)), warnings=tuple(warnings))


class _Values:
    def __init__(self, package: Package, main: str, workbook: Element, is_converted: bool) -> None:
        strings, styles = package.linked(main, "sharedStrings"), package.linked(main, "styles")
        self._strings = [_rich_text(item) for item in package.xml(strings).iter("si")] if strings else []
        self._styles = dict(enumerate(_styles(package.xml(styles), is_converted))) if styles else {}
        self._counts_from_1904 = any(one.get("date1904") in _TRUE for one in workbook.iter("workbookPr"))

    def cell(self, element: Element) -> Cell:
        style = self._styles.get(int(element.get("s") or 0)) or _Style()
        text = self._text(element, style)
        if style.is_struck and "~~" not in text:  # a cell's font is that of its first run
            text = "\n".join(map(struck, text.splitlines()))
        return Cell.of(text, style.is_bold)

    def _text(self, element: Element, style: _Style) -> str:
        kind, value = element.get("t", "n"), element.findtext("v")
        if (inline := element.find("is")) is not None:
            return _rich_text(inline)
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


def _rich_text(item: Element) -> str:
    """Without the phonetic guides."""
    return unescape("".join(map(_run_text, item.iterchildren("t", "r"))))


def _run_text(run: Element) -> str:
    if run.tag == "t":
        return run.text or ""
    text = run.findtext("t") or ""
    if _has(run, "strike"):
        return "\n".join(map(struck, text.split("\n")))
    return text if run.find("rPr/vertAlign[@val='superscript']") is None else raised(text)


def _has(font: Element | None, switch: str) -> bool:
    return font is not None and any(one.get("val", "1") in _TRUE for one in font.iter(switch))


def _styles(root: Element, is_converted: bool) -> list[_Style]:
    own = {integer(one, "numFmtId") or 0: one.get("formatCode", "") for one in root.iterfind("numFmts/numFmt")}
    if is_converted:  # LibreOffice spells out the local date format in the American way
        own = {number: code.replace("m/d/yyyy", "yyyy-mm-dd") for number, code in own.items()}
    formats: dict[int, str] = {**BUILTIN_FORMATS, **_LOCAL_FORMATS, **own}
    fonts = dict(enumerate(root.iterfind("fonts/font")))
    styles = []
    for style in root.iterfind("cellXfs/xf"):
        font = fonts.get(integer(style, "fontId") or 0)
        styles.append(_Style(formats.get(integer(style, "numFmtId") or 0), _has(font, "b"), _has(font, "strike")))
    return styles


def _sheet(package: Package, part: str, values: _Values) -> tuple[list[Block], Counter[str]]:
    root = package.xml(part)
    problems: Counter[str] = Counter()
    cells, hidden_rows = _cells(root, values, problems)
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
            grid.append(())
        if row not in hidden_rows:
            grid.append([cells.get((row, column), EMPTY) for column in columns])
    blocks = sheet_blocks(grid)
    if drawing := package.linked(part, "drawing"):
        blocks += [block for shape in package.xml(drawing).iter("txBody") for block in shape_blocks(shape)]
    return blocks, +problems


def _is_hidden(line: Element) -> bool:
    """Rows in a folded group are one click away, and count as shown."""
    return line.get("hidden") in _TRUE and not integer(line, "outlineLevel")


def _cells(root: Element, values: _Values, problems: Counter[str]) -> tuple[dict[tuple[int, int], Cell], set[int]]:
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
            if len(element) and (cell := values.cell(element)).blocks:
                cells[row, column] = cell
            elif element.find("f") is not None and element.get("t") != "str" and not element.findtext("v"):
                problems["formula(s) have no saved value; open the file in Excel and save it again"] += 1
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
