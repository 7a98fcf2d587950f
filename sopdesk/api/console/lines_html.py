"""A document's text as HTML. It is not Markdown: each line stands as it is, and only table rows are laid out."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby

from markupsafe import Markup, escape

from sopdesk.text.addresses import ADDRESS
from sopdesk.text.sections import TABLE_RULE, Span, line_spans
from sopdesk.text.tables import cells_of

_ROW = re.compile(r"\| .* \|")


def lines_html(text: str, marked: Sequence[Span] = ()) -> Markup:
    def marks_in(line: Span) -> list[Span]:
        return sorted(each for each in marked if each.start < line.end and line.start < each.end)

    def paragraph(line: Span) -> Markup:
        html, position = Markup(""), line.start
        for mark in marks_in(line):
            start, end = max(position, mark.start), min(line.end, max(position, mark.end))
            html += Markup("{}<mark>{}</mark>").format(linked(text[position:start]), linked(text[start:end]))
            position = end
        return Markup("<p>{}{}</p>").format(html, linked(text[position : line.end]))

    parts: list[Markup] = []
    for are_rows, run in groupby(line_spans(text), lambda line: is_row(line.of(text))):
        lines = list(run)
        if not are_rows:
            parts += map(paragraph, lines)
            continue
        is_rule = [bool(TABLE_RULE.fullmatch(line.of(text))) for line in lines]
        rows = [
            row_html(line.of(text), is_header, _marked if marks_in(line) else linked)
            for line, this_is_rule, is_header in zip(lines, is_rule, [*is_rule[1:], False], strict=True)
            if not this_is_rule
        ]
        parts.append(table_html(rows))
    return Markup("").join(parts)


def linked(text: str) -> Markup:
    """An address is shown in full, so that nobody is led somewhere unawares. `ADDRESS` matches only safe schemes."""
    link = Markup(' <a class="address" href="{0}" target="_blank" rel="noopener noreferrer">{0}</a>')
    return Markup("").join(link.format(part) if at % 2 else escape(part) for at, part in enumerate(ADDRESS.split(text)))


def _marked(cell: str) -> Markup:
    return Markup("<mark>{}</mark>").format(linked(cell))


def is_row(line: str) -> bool:
    return bool(_ROW.fullmatch(line))


def row_html(row: str, is_header: bool, shown: Callable[[str], Markup], after: str = "") -> Markup:
    cells = [shown(cell) for cell in cells_of(row)]
    cells[-1] += after
    return Markup("<tr>{}</tr>").format(
        Markup("").join(Markup("<th>{}</th>" if is_header else "<td>{}</td>").format(cell) for cell in cells)
    )


def table_html(rows: Sequence[Markup]) -> Markup:
    return Markup('<div class="scrolls" tabindex="0"><table>{}</table></div>').format(Markup("").join(rows))
