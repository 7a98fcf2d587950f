"""CSV and its relatives, whatever their separator."""

import csv
import io
import re
from collections import Counter

from sopdesk.parsing.blocks import Reading
from sopdesk.parsing.readers.grid import EMPTY, Cell, check_size
from sopdesk.parsing.readers.sheet_layout import sheet_blocks

_SEPARATORS = "\t;|,，"  # in a tie the first wins, because commas also stand inside values
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_FENCED = re.compile(r"```\w*\n(.*)```", re.DOTALL)  # as pasted from a chat
_PROTECTED_TEXT = re.compile(r'="([^"]*)"')  # how exports keep Excel from dropping leading zeros
_SAMPLE_CHARACTERS = 65536


def read_delimited(text: str) -> Reading:
    records, separator = records_of(text)
    rows = [[Cell.of(unprotected(value)) if value else EMPTY for value in record] for record in records]
    return Reading(tuple(sheet_blocks(rows)), warnings=_uneven_rows(records, separator))


def records_of(text: str, known_separator: str | None = None) -> tuple[list[list[str]], str]:
    """With their separator."""
    if fenced := _FENCED.fullmatch(text.strip()):
        text = fenced[1]
    declared = _DECLARATION.match(text)
    text = text[declared.end() :] if declared else text
    separator = declared[1] if declared else known_separator or _separator(text)
    check_size(text.count(separator))
    return _records(text, separator), separator


def looks_delimited(text: str) -> bool:
    """For a file whose name does not say so."""
    lines = [line for line in text[:_SAMPLE_CHARACTERS].splitlines()[:50] if line.strip()]
    sample = "\n".join(lines)
    separator = _separator(sample)
    widths = {len(record) for record in _records(sample, separator)}
    is_prose = separator not in ",;" or f"{separator} " in lines[0] if lines else True
    return not is_prose and len(lines) > 2 and len(widths) == 1 and widths != {1} and not re.search(r"\d", lines[0])


def unprotected(value: str) -> str:
    protected = _PROTECTED_TEXT.fullmatch(value)
    return protected[1] if protected else value


def _separator(text: str) -> str:
    def rows_that_agree(separator: str) -> int:
        widths = Counter(len(record) for record in _records(text[:_SAMPLE_CHARACTERS], separator) if len(record) > 1)
        agreeing = max(widths.values(), default=0)
        # Chinese prose is full of full-width commas, so they separate only if every line agrees.
        return agreeing if separator != "，" or 1 < agreeing == len(text[:_SAMPLE_CHARACTERS].split()) else 0

    best = max(_SEPARATORS, key=rows_that_agree)
    return best if rows_that_agree(best) else ","


def _records(text: str, separator: str) -> list[list[str]]:
    skips_spaces = separator != " "
    try:
        return list(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=skips_spaces, strict=True))
    except csv.Error:
        return _records_with_stray_quotes(text.split("\n"), separator)


def _records_with_stray_quotes(lines: list[str], separator: str) -> list[list[str]]:
    """A quote that never closes costs its own line the quoting, and swallows no other."""
    records: list[list[str]] = []
    start = 0
    while start < len(lines):
        ahead = (line + "\n" for line in lines[start : start + 50])
        reader = csv.reader(ahead, delimiter=separator, skipinitialspace=separator != " ", strict=True)
        try:
            records.append(next(reader))
            start += reader.line_num
        except csv.Error:
            mark = re.escape(separator)
            fields = re.findall(rf' *"((?:[^"]|"")*+)" *{mark}|([^{mark}]*){mark}', lines[start] + separator)
            records.append([quoted.replace('""', '"') or bare for quoted, bare in fields])
            start += 1
    return records


def _uneven_rows(records: list[list[str]], separator: str) -> tuple[str, ...]:
    widths = [max((n for n, value in enumerate(record, 1) if value.strip()), default=0) for record in records]
    usual = Counter(len(record) for record in records if len(record) > 1).most_common(1)
    long = [number for number, width in enumerate(widths, 1) if usual and width > usual[0][0]]
    if not long:
        return ()
    return (
        f"{len(long)} row(s), first row {long[0]}, have more values than the others; "
        f"put quotes around any value that holds {separator!r}",
    )
