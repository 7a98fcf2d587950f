"""Tables whose brackets run along the header, with an outcome under each."""

from collections.abc import Iterator

from sopdesk.text.brackets.choice import select_brackets
from sopdesk.text.brackets.tables import groups_in_table
from sopdesk.text.sections import Section, TableSpans, line_spans
from sopdesk.text.tables import cells_of, row_of

_MOST_ROWS = 12


def own_columns(question: str, text: str) -> Iterator[tuple[TableSpans, tuple[int, ...]]]:
    """Each such table that the question can be held against, with the columns that hold. The first is column 0."""
    for table, lines in _turned(text):
        if choice := select_brackets(question, "\n".join(lines)):
            held = {bracket.text for bracket in choice.held}
            yield table, tuple(at - 1 for at, line in enumerate(lines) if at > 1 and line in held)


def upright(text: str) -> str:
    """With each such table turned, so that a bracket is a row."""
    for table, lines in reversed(list(_turned(text))):
        text = text[: table.header.start] + "\n".join(lines) + text[table.rows.end :]
    return text


def _turned(text: str) -> Iterator[tuple[TableSpans, list[str]]]:
    for table in Section((), text).tables:
        rows = [cells_of(line.of(text)) for line in (table.header, *line_spans(text, table.rows))]
        if not 1 < len(rows) <= _MOST_ROWS or len(rows[0]) < 3:
            continue
        header, *brackets = map(row_of, zip(*rows, strict=False))
        rule = row_of(["---"] * len(rows))
        alone = [row_of(rows[0][:1]), row_of(["---"]), *(row_of([cell]) for cell in rows[0][1:])]
        if any(2 * len(group) > len(brackets) for group in groups_in_table(alone)):
            yield table, [header, rule, *brackets]
