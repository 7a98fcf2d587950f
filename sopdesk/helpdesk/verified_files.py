"""Verified answers as a CSV or Excel file: a row for each passage of each answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cache, cached_property
from itertools import accumulate
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel

from sopdesk.access import audit
from sopdesk.access.callers import Caller
from sopdesk.cautions import ask_first
from sopdesk.encoders.loading import Encoders
from sopdesk.errors import InvalidInputError, SopdeskError
from sopdesk.helpdesk.review import MOST_PASSAGES, Review
from sopdesk.helpdesk.verified import VerifiedAnswers, checked_answer, checked_questions
from sopdesk.parsing import spreadsheets
from sopdesk.retrieval.clauses import clause_at
from sopdesk.retrieval.passages import widen
from sopdesk.retrieval.same_question import vectors_of
from sopdesk.settings import Settings
from sopdesk.store import tables, verified
from sopdesk.store.database import Database, new_id
from sopdesk.store.knowledge_bases import DEFAULT
from sopdesk.store.verified import Clause, Place, VerifiedRow
from sopdesk.text.fold import squash
from sopdesk.text.sections import TABLE_RULE, Section, Span, line_spans

Format = Literal["csv", "xlsx"]

# Each column's width, and the other names that an import takes for it.
_COLUMNS = {
    "questions": (40, "question", "問題"),
    "answer": (50, "回答", "答案"),
    "document": (25, "file", "文件", "文檔"),
    "section": (25, "章節"),
    "text": (60, "quote", "passage", "原文", "段落"),
    "status": (13, "狀態"),
    "verified_on": (12,),
    "holds_from": (12,),
    "id": (34,),
}
_NAMES = {squash(str(name)): column for column, (_, *others) in _COLUMNS.items() for name in (column, *others)}


class RowFailure(BaseModel, frozen=True):
    row: int
    error: str


class VerifiedImport(BaseModel, frozen=True):
    added: int
    updated: int
    unchanged: int
    failures: list[RowFailure]


@dataclass(frozen=True)
class VerifiedFiles(VerifiedAnswers):
    def export(self, knowledge_base: str = DEFAULT, *, format: Format = "csv") -> bytes:
        if format not in ("csv", "xlsx"):
            raise InvalidInputError(f"The format is csv or xlsx, not {format!r:.40}.")
        with self._database.reading() as connection:
            rows = [[*_COLUMNS], *_rows(self._review(connection, knowledge_base), self._settings)]
        if format == "xlsx":
            return spreadsheets.to_xlsx(rows, [int(each[0]) for each in _COLUMNS.values()])
        return spreadsheets.to_csv([*map(spreadsheets.as_text, row)] for row in rows)

    def import_file(self, data: bytes, knowledge_base: str = DEFAULT) -> VerifiedImport:
        """A bad row is reported, and the others are taken. An answer is known by its id, or else by its questions."""
        with self._database.reading() as connection:
            self._review(connection, knowledge_base)
        entries = _entries(spreadsheets.rows_of(data))
        return _Import(self._database, self._encoders, self._settings, self._caller, knowledge_base).run(entries)


def _rows(review: Review, settings: Settings) -> Iterator[list[str]]:
    for row in review.rows():
        dates = [str(row.verified_at.astimezone(settings.time_zone).date()), str(row.holds_from or "")]
        for clause in row.clauses:
            passage = [clause.document, clause.section, clause.text]
            yield ["\n".join(row.questions), row.answer, *passage, review.status(row), *dates, row.id]


def _entries(rows: Sequence[Sequence[str]]) -> dict[int, list[dict[str, str]]]:
    """The rows of each answer, under the number of its first. One with no question and no answer adds a passage."""
    headers = ([_NAMES.get(squash(cell), "") for cell in row] for row in rows[:10])
    start, header = next(((at, row) for at, row in enumerate(headers) if {"questions", "answer"} <= {*row}), (0, []))
    if not header:
        raise InvalidInputError("No row names the columns. They are: questions, answer, document, and text or section.")
    entries: dict[int, list[dict[str, str]]] = {}
    firsts: dict[object, int] = {}
    first = 0
    for number, row in enumerate(rows[start + 1 :], start + 2):
        cells = dict.fromkeys(_COLUMNS, "") | {name: cell.strip() for name, cell in zip(header, row, strict=False)}
        if cells["questions"] or cells["answer"] or not first:
            first = firsts.setdefault(cells["id"] or (cells["questions"], cells["answer"]), number)
        if any(cells[name] for name in _COLUMNS):
            entries.setdefault(first, []).append(cells)
    return entries


@dataclass(frozen=True)
class _Import:
    database: Database
    encoders: Encoders
    settings: Settings
    caller: Caller
    knowledge_base: str

    def run(self, entries: dict[int, list[dict[str, str]]]) -> VerifiedImport:
        with self.database.reading() as connection:
            changed = self._plan(connection, entries)[0]
        _ = changed and self.encoders.entailer  # so that its first download holds up no employee
        texts = [*{question: None for row in changed for question in row.questions}]
        vectors = dict(zip(texts, vectors_of(texts, self.encoders.embedder) if texts else (), strict=True))
        with self.database.writing() as connection:  # planned again, as documents may have changed meanwhile
            changed, report = self._plan(connection, entries)
            ask_first(lambda: [f"Verified answers that this overwrites: {report.updated:,}."] if report.updated else [])
            for row in changed:
                own = [
                    vectors[q] if q in vectors else vectors_of([q], self.encoders.embedder)[0] for q in row.questions
                ]
                verified.save(connection, row, self.encoders.embedder_name, [each.tobytes() for each in own])
            counts = {"added": report.added, "updated": report.updated}
            audit.record(connection, self.caller, "verified.import", self.knowledge_base, **counts)
        return report

    def _plan(
        self, connection: sa.Connection, entries: dict[int, list[dict[str, str]]]
    ) -> tuple[list[VerifiedRow], VerifiedImport]:
        review = Review(connection, self.settings, self.caller, self.knowledge_base)
        finder, stored = _Finder(connection, review), review.rows()
        known = {row.id: row for row in stored} | {_key(row.questions, row.holds_from): row for row in stored}
        changed, failures, taken, updated = [], [], dict[object, int](), 0
        for number, cells in entries.items():
            try:
                questions, day = checked_questions(cells[0]["questions"].splitlines()), _day_in(cells[0]["holds_from"])
                before = known.get(cells[0]["id"]) or known.get(key := _key(questions, day))
                if (other := taken.setdefault(before.id if before else cells[0]["id"] or key, number)) != number:
                    raise InvalidInputError(f"Row {other} has the same questions, with another answer.")
                if (row := self._row(finder, before, questions, day, cells)) != before:
                    changed.append(row)
                    updated += bool(before)
            except SopdeskError as error:
                failures.append(RowFailure(row=number, error=str(error)))
        unchanged = len(entries) - len(changed) - len(failures)
        return changed, VerifiedImport(
            added=len(changed) - updated, updated=updated, unchanged=unchanged, failures=failures
        )

    def _row(
        self,
        finder: "_Finder",
        before: VerifiedRow | None,
        questions: list[str],
        day: date | None,
        cells: list[dict[str, str]],
    ) -> VerifiedRow:
        answer = checked_answer(cells[0]["answer"])
        if len(cells) > MOST_PASSAGES or any(each["answer"] not in ("", cells[0]["answer"]) for each in cells):
            raise InvalidInputError(f"The rows of one answer, at most {MOST_PASSAGES}, must all give the same answer.")
        row: dict[str, object] = (
            dict(before) if before else {"id": new_id(), "knowledge_base_id": finder.review.base.id}
        )
        given = [(each["document"], squash(each["text"])) for each in cells]
        # An import never confirms an answer that has lapsed: that takes a new answer and a new passage.
        is_lapsed = before and before.answer == answer and finder.review.status(before) == "needs_review"
        if not before or not (is_lapsed or given == [(each.document, squash(each.text)) for each in before.clauses]):
            row["clauses"], row["holds_from"] = finder.clauses(cells, day)
        if not before or (answer, row["clauses"]) != (before.answer, before.clauses):
            row |= {"verified_by": self.caller.shown_name, "verified_at": datetime.now(UTC)}
        return VerifiedRow.model_validate({**row, "questions": questions, "answer": answer})


class _Finder:
    """Finds the passage that a row names by its document, and by its words or its section."""

    def __init__(self, connection: sa.Connection, review: Review) -> None:
        self._connection, self.review, self._squashed = connection, review, cache(squash)

    def clauses(self, cells: Sequence[dict[str, str]], holds_from: date | None) -> tuple[list[Clause], date | None]:
        if cells[0]["status"] == "needs_review":
            return [self._lapsed(each) for each in cells], holds_from
        day = max(self.review.today, holds_from or date.min)
        return self.review.together([(self._clause(each, day), day) for each in cells])

    def _lapsed(self, cells: dict[str, str]) -> Clause:
        document_id = self._document_id(cells["document"])
        return Clause.model_validate({**cells, "document_id": document_id, "place": Place(is_lost=True)})

    def _clause(self, cells: dict[str, str], day: date) -> Clause:
        lines = cells["text"].split("\n")
        words = squash("".join(lines[2:] if len(lines) > 2 and TABLE_RULE.fullmatch(lines[1]) else lines))
        if not (heading := squash(cells["section"])) and not words:
            raise InvalidInputError("Give the passage's text, or some of it, or its section.")
        chunks = self.review.clauses.sections(self._document_id(cells["document"]), day)
        found = [each for each in chunks if words in self._squashed(each.section.text)]
        if len(found) > 1 or not words:
            found = [each for each in found if self._squashed(each.section.path).endswith(heading)]
        if len(found) != 1:
            fault = "is in several sections; give more of it, or its section" if found else "is not in force there"
            raise InvalidInputError(f"The passage that it names in {cells['document'][:200]} {fault}.")
        return clause_at(found[0], _span_of(found[0].section, words))

    def _document_id(self, name: str) -> str:
        found = self._paths.get(name) or self._paths.get(f"/{name.casefold()}") or []
        if len(found) != 1:
            raise InvalidInputError(f"{'Several documents are' if found else 'No document is'} named {name[:200]!r}.")
        return found[0]

    @cached_property
    def _paths(self) -> dict[str, list[str]]:
        """Ids by path, and by a slash and the file's name."""
        found: dict[str, list[str]] = {}
        for id_, path in self._connection.execute(sa.select(*tables.documents.c["id", "path"])):
            for name in (path, f"/{path.rpartition('/')[2].casefold()}") if id_ in self.review.readable else ():
                found.setdefault(name, []).append(id_)
        return found


def _span_of(section: Section, words: str) -> Span:
    """The passage around those words, as a search would give it."""
    if not words:
        return Span(0, len(section.text))
    lines = list(line_spans(section.text))
    ends, start = (
        list(accumulate(len(squash(line.of(section.text))) for line in lines)),
        squash(section.text).find(words),
    )
    first, last = (
        next(line for line, end in zip(lines, ends, strict=True) if end > at) for at in (start, start + len(words) - 1)
    )
    around = widen(section, match := Span(first.start, last.end))
    return around if around.holds(match) else match


def _key(questions: Sequence[str], holds_from: date | None) -> str:
    return "\n".join([*questions, str(holds_from)])


def _day_in(cell: str) -> date | None:
    try:
        return date.fromisoformat(cell[:10]) if cell else None
    except ValueError:
        raise InvalidInputError(f"holds_from is {cell[:40]!r}. Write it as YYYY-MM-DD.") from None
