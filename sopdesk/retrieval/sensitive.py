"""Topics that need a person, and which of them a question is about."""

import hashlib
import os
import threading
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import sqlalchemy as sa
from pydantic import BaseModel

from sopdesk.encoders.loading import Encoders
from sopdesk.encoders.protocols import Floats, unit_length
from sopdesk.errors import EncoderUnavailableError
from sopdesk.retrieval.same_question import Wording, vectors_of, wording_of
from sopdesk.settings import Settings
from sopdesk.store.database import Database
from sopdesk.store.tables import sensitive_topics
from sopdesk.text.language import language_of
from sopdesk.text.terms import words

_ABOUT_IT_FROM, _RIDGE, _SHARPNESS = 0.28, 0.3, 3
_LONGEST_PHRASE = 3  # in words, or twice as many Chinese characters


class Topic(BaseModel, frozen=True):
    name: str
    examples: list[str]  # questions match by meaning; a word or short phrase matches wherever it stands
    contact: str = ""  # empty: the knowledge base's, with the starting list's advice
    people: list[str] = []  # the users who get its hand-offs


@cache
def _shipped() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("starter_topics.toml").read_text("utf-8"))


def starters() -> dict[str, Topic]:
    return {name: Topic(name=name, examples=each["examples"]) for name, each in _shipped()["topics"].items()}


def load(connection: sa.Connection) -> list[Topic]:
    changed = {name: spec and Topic(name=name, **spec) for name, spec in connection.execute(sensitive_topics.select())}
    return [topic for _, topic in sorted((starters() | changed).items()) if topic]


def save(connection: sa.Connection, name: str, topic: Topic | None) -> None:
    connection.execute(sensitive_topics.delete().where(sensitive_topics.c.name == name))
    if topic or name in starters():
        spec = topic.model_dump(exclude={"name"}) if topic else None
        connection.execute(sensitive_topics.insert(), {"name": name, "spec": spec})


def contact_for(connection: sa.Connection, name: str, question: str, others: Sequence[str]) -> str:
    """`others` are the knowledge bases' contacts."""
    if own := next((each.contact for each in load(connection) if each.name == name), ""):
        return own
    language = language_of(question)
    advice = _shipped()["topics"].get(name, {}).get("advice", {}).get(language, "")
    return f"{next(filter(None, others), _shipped()['contact'][language])}\n{advice}".strip()


@dataclass(frozen=True)
class _Classifier:
    """Kernel ridge regression of each topic's examples against ordinary questions. It needs no training run."""

    topics: list[Topic]
    embedder: str
    centre: Floats
    examples: Floats
    weights: Floats

    def scores(self, vectors: Floats) -> Floats:
        return _kernel(unit_length(vectors - self.centre), self.examples) @ self.weights


class TopicLookup:
    def __init__(self, database: Database, encoders: Encoders, settings: Settings) -> None:
        self._database, self._encoders, self._folder = database, encoders, settings.cache / "topics"
        self._fitting = threading.Lock()
        self._fitted: _Classifier | None = None

    def among(self, texts: Sequence[str], by_meaning: bool = True) -> str | None:
        """The topic of the first that has one. Its phrases match even where the embedder cannot be had."""
        with suppress(EncoderUnavailableError):
            if by_meaning:
                return next(
                    filter(None, self.of_each([wording_of(text, self._encoders.embedder) for text in texts])), None
                )
        with self._database.reading() as connection:
            return next(filter(None, _by_phrase(load(connection), texts)), None)

    def of_each(self, asked: Sequence[Wording]) -> list[str | None]:
        with self._database.reading() as connection:
            topics = load(connection)
        if not (topics and asked):
            return [None] * len(asked)
        scores = self._classifier(topics).scores(np.stack([each.vector for each in asked]))
        return [
            name or (topics[row.argmax()].name if row.max() >= _ABOUT_IT_FROM else None)
            for name, row in zip(_by_phrase(topics, [each.text for each in asked]), scores, strict=True)
        ]

    def _classifier(self, topics: list[Topic]) -> _Classifier:
        with self._fitting:
            name = self._encoders.embedder_name
            if self._fitted is None or (self._fitted.topics, self._fitted.embedder) != (topics, name):
                ordinary = self._vectors(_shipped()["ordinary"])
                own = [
                    self._vectors([e for e in each.examples if not _is_phrase(e)] or each.examples) for each in topics
                ]
                examples = unit_length(np.concatenate([*own, ordinary]) - (centre := ordinary.mean(axis=0)))
                labels = np.repeat(np.eye(len(topics) + 1), [*map(len, own), len(ordinary)], axis=0)[:, :-1]
                weights = np.linalg.solve(_kernel(examples, examples) + _RIDGE * np.eye(len(examples)), labels)
                self._fitted = _Classifier(topics, name, centre, examples, weights.astype(np.float32))
            return self._fitted

    def _vectors(self, texts: Sequence[str]) -> Floats:
        """They are kept in the cache, or each command would take a second longer. The first one shows the embedder."""
        embedder = self._encoders.embedder
        key = hashlib.sha256(vectors_of(texts[:1], embedder).round(3).tobytes() + "\n".join(texts).encode())
        file = self._folder / f"{key.hexdigest()[:32]}.npy"
        with suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(file))
        vectors = vectors_of(texts, embedder)
        with suppress(OSError):  # the cache may be read-only
            self._folder.mkdir(parents=True, exist_ok=True)
            np.save(unfinished := file.with_suffix(f".{os.getpid()}.npy"), vectors)
            unfinished.replace(file)
        return vectors


def _by_phrase(topics: Sequence[Topic], texts: Sequence[str]) -> list[str | None]:
    phrases = {_spaced(each): topic.name for topic in topics for each in topic.examples if _is_phrase(each)}
    return [next((name for phrase, name in phrases.items() if phrase in text), None) for text in map(_spaced, texts)]


def _kernel(some: Floats, others: Floats) -> Floats:
    return np.asarray(np.maximum(some @ others.T, 0) ** _SHARPNESS)


@cache
def _is_phrase(example: str) -> bool:
    size = sum(1 if word.isascii() else 0.5 for word in words(example))
    return 0 < size <= _LONGEST_PHRASE and not example.endswith(("?", "？"))


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "
