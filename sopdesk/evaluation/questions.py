"""Reads a question set from JSON Lines or CSV."""

import csv
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError, field_validator

from sopdesk.errors import InvalidInputError, TooLargeError
from sopdesk.parsing.readers.encoding import decode
from sopdesk.retrieval.results import checked_question
from sopdesk.text.fold import fold, squash, tidy

MOST_QUESTIONS, LARGEST_FILE_MB = 10_000, 20

_COLUMNS = {"问题": "question", "依据": "evidence", "证据": "evidence", "答案": "answer", "类型": "kind", "编号": "id"}
_ROWS_ABOVE_HEADER = 20
_NOT_SPACE = re.compile(r"\S")


class Question(BaseModel, frozen=True, coerce_numbers_to_str=True):
    id: str
    question: str
    evidence: list[str]  # any one of these spans answers it; none means that the documents do not
    kind: str = ""
    answer: str = ""
    steps: list[str] = []  # of a procedure: all must be quoted, in this order
    earlier: list[str] = []  # asked first, in the same conversation

    @field_validator("evidence", "steps", "earlier", mode="before")
    @classmethod
    def _spans(cls, given: Any) -> Any:
        """A spreadsheet cell holds one span a line, or a JSON list."""
        if not isinstance(given, str):
            return [] if given is None else given
        if given.lstrip().startswith(('["', "[]")):
            return json.loads(given)
        return [line for line in given.splitlines() if squash(line)]

    @field_validator("evidence", "steps")
    @classmethod
    def _not_blank(cls, spans: list[str]) -> list[str]:
        if not all(map(squash, spans)):
            raise ValueError("a span with no letters or digits would match every passage")
        return [tidy(span) for span in spans]

    @field_validator("question", "kind")
    @classmethod
    def _tidied(cls, text: str) -> str:
        return tidy(text)


def read_questions(path: Path) -> list[Question]:
    try:
        if path.stat().st_size > LARGEST_FILE_MB * 2**20:
            raise TooLargeError(f"It is over {LARGEST_FILE_MB} MB.")
        text = decode(path.read_bytes()).text
        records = _json_records(text) if text.lstrip().startswith(("{", "[")) else _csv_records(text)
        questions = [_question(line, record) for line, record in records]
    except OSError as error:
        raise InvalidInputError(f"{path}: {error.strerror}.") from error
    except InvalidInputError as error:
        raise InvalidInputError(f"{path}: {error}") from error
    if not 1 <= len(questions) <= MOST_QUESTIONS:
        raise InvalidInputError(f"{path} holds {len(questions):,} questions; a set needs 1 to {MOST_QUESTIONS:,}.")
    return questions


def _json_records(text: str) -> Iterator[tuple[int, Any]]:
    """Objects one after another, however they are laid out, or one list of them."""
    decoder, end, line, counted = json.JSONDecoder(), 0, 1, 0
    while start := _NOT_SPACE.search(text, end):
        line, counted = line + text.count("\n", counted, start.start()), start.start()
        try:
            value, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            raise InvalidInputError(f"Line {line} is not valid JSON: {error}.") from error
        yield from enumerate(value, 1) if isinstance(value, list) else [(line, value)]


def _csv_records(text: str) -> Iterator[tuple[int, Any]]:
    for separator in ",;\t|":
        rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            tops = (next(rows, []) for _ in range(_ROWS_ABOVE_HEADER))
            header = next((names for row in tops if {"question", "evidence"} <= set(names := _names(row))), None)
        except csv.Error:
            continue
        if header:
            break
    else:
        raise InvalidInputError("It is neither JSON Lines nor a CSV file with the columns question and evidence.")
    try:
        for row in rows:
            if any(cell.strip() for cell in row[len(header) :]):
                raise csv.Error(f"it has more cells than the header; put quotes around a cell with {separator!r}")
            if any(cell.strip() for cell in row) and _names(row) != header:
                yield rows.line_num, {"evidence": "", **dict(zip(header, map(str.strip, row), strict=False))}
    except csv.Error as error:
        raise InvalidInputError(f"Line {rows.line_num} is not valid CSV: {error}.") from error


def _names(row: list[str]) -> list[str]:
    return [_COLUMNS.get(name, name) for name in (fold(cell).strip() for cell in row)]


def _question(line: int, record: Any) -> Question:
    if not isinstance(record, dict):
        raise InvalidInputError(f"Line {line} is not an object with a question and its evidence.")
    given = {name: value for name, value in record.items() if value not in (None, "") or name == "evidence"}
    try:
        question = Question.model_validate({"id": f"line {line}", **given})
        checked_question(question.question, "question")
    except ValidationError as error:
        fault = error.errors()[0]
        raise InvalidInputError(f"Line {line}, {fault['loc'][0]}: {fault['msg']}.") from error
    except InvalidInputError as error:
        raise InvalidInputError(f"Line {line}: {error}") from error
    return question
