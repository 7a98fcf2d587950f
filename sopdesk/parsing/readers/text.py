"""Plain text: paragraphs, underlined headings, and tables drawn with rules, pipes or tabs."""

import re
from collections.abc import Sequence
from itertools import groupby

from sopdesk.parsing.blocks import Block, Heading, Paragraph
from sopdesk.parsing.readers.grid import Cell, table_blocks
from sopdesk.parsing.readers.wrapping import join_wrapped, margin_of, unwrap

_BARS = re.compile(r"[│┃║｜]|(?<!\\)\|")
_RULE = re.compile(r"[-=_*~+:|｜\s\u2500-\u257f]{3,}")
_CROSSINGS = re.compile(r"[+|│┃║├┼┤┬┴╠╬╣┣╋┫]")
_UNDERLINES = {"=": 1, "-": 2}
_MARKER = re.compile(r"\W|\(?\w{1,3}[.)、）]|[\d.]+\.\d+|第.{1,8}[章節节條条]")


def text_blocks(text: str) -> list[Block]:
    lines = text.splitlines()
    margin = margin_of([line for line in lines if not _is_tabular(line)])
    blocks: list[Block] = []
    for has_text, run in groupby(lines, key=lambda line: bool(line.strip())):
        if has_text:
            blocks += _run_blocks(list(run), margin)
    return blocks


def _is_rule(line: str) -> bool:
    return bool(_RULE.fullmatch(line.strip())) and bool(_BARS.sub("", line).strip())


def _is_tabular(line: str) -> bool:
    first, tab, _ = line.strip().partition("\t")
    return _is_rule(line) or bool(_BARS.search(line)) or bool(tab and not _MARKER.fullmatch(first))


def _run_blocks(lines: list[str], margin: int | None) -> list[Block]:
    if len(lines) > 1 and not _is_tabular(lines[0]):
        underline = lines[1].strip()
        if len(underline) > 2 and len(set(underline)) == 1 and underline[0] in _UNDERLINES and len(lines[0]) < 80:
            return [Heading(lines[0].strip(), _UNDERLINES[underline[0]]), *_body_blocks(lines[2:], margin)]
    return _body_blocks(lines, margin)


def _body_blocks(lines: list[str], margin: int | None) -> list[Block]:
    blocks: list[Block] = []
    for is_tabular, group in groupby(lines, key=_is_tabular):
        run = list(group)
        if not is_tabular:
            blocks += map(Paragraph, unwrap(run, margin))
        elif len(content := [line for line in run if not _is_rule(line)]) < 2:
            blocks += [Paragraph(line.strip()) for line in content]
        else:
            blocks += drawn_table(run)
    return blocks


def drawn_table(lines: Sequence[str]) -> list[Block]:
    """Where rules part the rows, the lines between two rules are one row with wrapped cells."""
    is_ruled = sum(map(_is_rule, lines[1:-1])) > 1
    rows: list[list[list[str]]] = []  # each cell is its lines; a cell merged downwards is one list in two rows
    rule: str | None = ""
    for line in lines:
        if _is_rule(line):
            rule = line
            continue
        texts = _split(line)
        if rule is None and is_ruled and len(texts) == len(rows[-1]) and not _has_own_figures(texts, rows[-1]):
            for cell, text in zip(rows[-1], texts, strict=True):
                cell.append(text)
        else:
            rows.append(_new_row(texts, rows[-1] if rows else [], rule or ""))
        rule = None
    cells = {id(parts): Cell.of(join_wrapped(parts)) for row in rows for parts in row}
    return table_blocks([[cells[id(parts)] for parts in row] for row in rows])


def _has_own_figures(texts: list[str], above: list[list[str]]) -> bool:
    """Two figures, one under the other, are two rows and not one wrapped number."""
    return any(text[:1].isdigit() and cell[-1][:1].isdigit() for text, cell in zip(texts, above, strict=True))


def _new_row(texts: list[str], above: list[list[str]], rule: str) -> list[list[str]]:
    """Where the rule above leaves a gap, the cell above goes on."""
    stretches = _CROSSINGS.split(rule.strip())[1:-1]
    if not len(stretches) == len(texts) == len(above):
        return [[text] for text in texts]
    row = [[] if stretch.strip() else cell for stretch, cell in zip(stretches, above, strict=True)]
    for cell, text in zip(row, texts, strict=True):
        cell.append(text)
    return row


def _split(line: str) -> list[str]:
    if not _BARS.search(line):
        return line.rstrip().split("\t")
    cells = _BARS.split(line.strip())
    return [cell.strip().replace("\\|", "|") for cell in cells[not cells[0] : len(cells) - (not cells[-1])]]
