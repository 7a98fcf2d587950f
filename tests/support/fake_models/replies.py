"""A request and a reply, the same for every wire format."""

import hashlib
import json
import re
from dataclasses import dataclass, field


class MalformedError(Exception):
    pass


def require(condition, message):
    if not condition:
        raise MalformedError(message)


def require_name(name):
    require(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name), f"bad tool name or id {name!r}")


def signature(*signed):
    """Binds reasoning to all that came before it. Cache marks may move."""

    def unmarked(value):
        if isinstance(value, dict):
            return {name: unmarked(item) for name, item in value.items() if name != "cache_control"}
        return [unmarked(item) for item in value] if isinstance(value, list | tuple) else value

    return hashlib.sha256(json.dumps(unmarked(signed), sort_keys=True).encode()).hexdigest()[:16]


def pieces(text, size=7):
    return [text[start : start + size] for start in range(0, len(text), size)]


@dataclass
class Asked:
    body: dict
    system: str = ""
    tools: list = field(default_factory=list)
    may_call: bool = True
    prompts: list = field(default_factory=list)  # the user's texts
    answers: list = field(default_factory=list)  # the assistant's texts
    results: list = field(default_factory=list)  # of tools, parsed

    def number_of(self, words):
        """The number of the newest retrieved passage with these words."""
        results = [*(json.loads(text.partition("\n")[0]) for text in self.prompts if text[:1] == "{"), *self.results]
        found = [p for result in reversed(results) for p in result.get("data", {}).get("passages", [])]
        return next(passage["n"] for passage in found if words in passage["text"])


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: tuple = ()  # (name, arguments); arguments given as a string are sent as they are
    ending: str = "normal"  # or length, refusal, cut (the connection breaks), eof (it closes cleanly, too soon)
    status: int = 200  # otherwise `text` is the error's message
    delay: float = 0
    tokens: int = 100
    quirk: str = ""  # of Chat Completions: index_0, no_index, same_id, finish_stop

    def written_calls(self):
        return [(name, given if isinstance(given, str) else json.dumps(given)) for name, given in self.calls]


def say(text, **options):
    return Reply(text, **options)


def call(name, **arguments):
    return Reply(calls=((name, arguments),))
