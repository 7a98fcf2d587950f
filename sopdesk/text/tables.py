"""The cells of a table's rows, as a section holds them."""

import re
from collections.abc import Iterable

CELL_BORDER = re.compile(r"(?<!\\)\|")


def cells_of(row: str) -> list[str]:
    return [cell.strip().replace("\\|", "|") for cell in CELL_BORDER.split(row)[1:-1]]


def row_of(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def in_words(header: str, row: str) -> str:
    pairs = zip(cells_of(header), cells_of(row), strict=False)
    return "; ".join(f"{name}: {value}" if name else value for name, value in pairs if value) + "."
