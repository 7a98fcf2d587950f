"""Rows of text, to and from CSV and Excel. Every cell stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import islice

from sopdesk.errors import InvalidInputError, TooLargeError, UnreadableDocumentError
from sopdesk.read_limits import MB, ReadLimits

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
MOST_MEGABYTES, MOST_ROWS = 20, 20_000
_MOST_COLUMNS, _UNPACKED_BYTES, _HEAD_CHARACTERS = 50, 100 * MB, 4000


def as_text(cell: str) -> str:
    """In a CSV, a spreadsheet would run =1+1, and turn 1-2 into a date."""
    return cell if not cell or cell[0].isalpha() else f"'{cell}"


def to_csv(rows: Iterable[Sequence[object]]) -> bytes:
    """With a byte order mark, without which Excel garbles Chinese. Text must have been through `as_text`."""
    output = io.StringIO()
    csv.writer(output, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return output.getvalue().encode("utf-8-sig")


def to_xlsx(rows: Iterable[Sequence[str]], widths: Sequence[int]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment
    from openpyxl.utils import get_column_letter

    book, wrapped = Workbook(write_only=True), Alignment(wrap_text=True, vertical="top")
    sheet = book.create_sheet()
    for column, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
    for row in rows:
        cells = [WriteOnlyCell(sheet, _NOT_IN_XML.sub("\ufffd", text)) for text in row]
        for cell in cells:
            cell.data_type, cell.number_format, cell.alignment = "s", "@", wrapped
        sheet.append(cells)
    book.save(output := io.BytesIO())
    return output.getvalue()


def rows_of(data: bytes) -> list[list[str]]:
    """Of a CSV, or of a workbook's first sheet."""
    if len(data) > MOST_MEGABYTES * MB:
        raise TooLargeError(f"The file is over {MOST_MEGABYTES} MB. Split it.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InvalidInputError("This is an old .xls file, or it has a password. Save it as .xlsx or CSV.")
    try:
        rows = _from_xlsx(data) if data.startswith(b"PK\x03\x04") else _from_csv(data)
    except UnreadableDocumentError as error:
        raise InvalidInputError(f"The file cannot be read: {error}.") from error
    if len(rows) > MOST_ROWS:
        raise TooLargeError(f"The file has over {MOST_ROWS:,} rows. Split it.")
    return rows


def _from_csv(data: bytes) -> list[list[str]]:
    from sopdesk.parsing.readers.delimited import records_of, unprotected
    from sopdesk.parsing.readers.encoding import decode

    text, damage = decode(data)
    if damage:
        raise UnreadableDocumentError(damage[0])
    # The header tells it. Cells that hold prose or whole tables would outvote the real separator.
    header = re.search(r"^.*?([\t;,])[^\n\t;,]*\1", text[:_HEAD_CHARACTERS], re.MULTILINE)
    records = records_of(text, header[1] if header else None)[0]
    return [[_without_mark(unprotected(cell)) for cell in record] for record in records]


def _without_mark(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and cell[1:] and not cell[1].isalpha() else cell


def _from_xlsx(data: bytes) -> list[list[str]]:
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    from sopdesk.parsing.readers.package import Package

    Package(data, ReadLimits(unpacked_bytes=_UNPACKED_BYTES))  # which refuses one that unpacks to too much
    try:
        sheet = load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets[0]
        sheet.reset_dimensions()  # some programs state a wrong size
        rows = list(islice(sheet.iter_rows(max_col=_MOST_COLUMNS, values_only=True), MOST_ROWS + 1))
    except Exception as error:  # openpyxl raises whatever its parts do
        raise UnreadableDocumentError("it is not an Excel workbook, or it is damaged") from error
    return [["" if value is None else unescape(str(value)) for value in row] for row in rows]
