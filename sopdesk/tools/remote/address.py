"""How to reach an outside server, and the same without its secrets."""

import re
from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, field_validator, model_validator

from sopdesk.access.credentials import REFERENCE, Vault

HIDDEN = "***"

_SECRET_NAME = r"[\w.-]*(?:key|token|secret|pass|pwd|auth|credential)[\w.-]*"
_ASSIGNMENT = re.compile(r"""^[A-Z_][A-Z0-9_]*=|^--header=|(?i:key|token|secret|pass|pwd|auth)[\w-]{0,30}["']? ?[=:]""")
_PLAIN_HEADERS = ("accept", "accept-language", "content-type", "user-agent")
_SHORTEST_SECRET = 8  # a shorter one would blank ordinary words and figures in replies
# An A2A endpoint's id is no secret.
_LONG_RANDOM = re.compile(r"(?=[\w=+-]*\d)(?=[\w=+-]*[A-Za-z])(?<![\w=+-])(?<!/nb/a2a/)[\w=+-]{28,}", re.ASCII)
Short = Annotated[str, Field(max_length=4000, pattern=r"^[^\x00]*$")]


Binding = Literal["JSONRPC", "HTTP+JSON"]


def _web_address(url: str | None) -> str | None:
    if url is not None:
        parts = urlsplit(url := url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or not url.isprintable():
            raise ValueError("it must start with http:// or https:// and name a host")
    return url


class Registry(BaseModel, frozen=True, extra="forbid"):
    """Where in Nacos to look."""

    address: Short
    namespace: Short = "public"
    group: Short = "DEFAULT_GROUP"
    user: Short | None = None
    password: Short | None = None
    name: Short = ""  # of the agent

    @field_validator("address")
    @classmethod
    def _base(cls, given: str) -> str:
        url = str(_web_address(given if "://" in given else f"http://{given.strip()}")).rstrip("/")
        if re.search(r"[@?#]", url):
            raise ValueError("it needs the form HOST:PORT or https://HOST/nacos, with no user or password")
        return url if urlsplit(url).path else f"{url}/nacos"

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if bool(self.user) != bool(self.password):
            raise ValueError("give both the user and the password, or neither")
        return self


class Address(BaseModel, frozen=True, extra="forbid"):
    """With `command` and no `port`, an MCP server speaks over stdio."""

    url: Short | None = None
    transport: Literal["http", "sse"] | None = None  # null: by the URL's ending
    headers: dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,100}$")], Short] = Field({}, max_length=50)
    command: Short | None = None
    args: list[Short] = Field([], max_length=100)
    env: dict[Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,127}$")], Short] = Field({}, max_length=100)
    port: int | None = Field(None, ge=1, le=65535)
    document_url: Short | None = None  # of an OpenAPI document, or an agent's card
    binding: Binding | None = Field(None, exclude_if=lambda value: value is None)  # null: the card's first
    nacos: Registry | None = Field(None, exclude_if=lambda value: value is None)  # where an agent's card comes from

    _on_the_web = field_validator("url", "document_url")(_web_address)

    @field_validator("headers")
    @classmethod
    def _one_line_each(cls, headers: dict[str, str]) -> dict[str, str]:
        if not all(value.strip().isascii() and value.strip().isprintable() for value in headers.values()):
            raise ValueError("a header's value must be one line of ASCII")
        return {name: value.strip() for name, value in headers.items()}

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if bool(self.url) == bool(self.command):
            raise ValueError("give either a url or a command")
        return self

    def without_secrets(self) -> Self:
        """Every header and variable counts as one. In a URL or an argument, they are known by their look."""
        after_flag = [False, *(re.fullmatch(rf"--?(?:{_SECRET_NAME}|header|H)", arg, re.I) for arg in self.args)]
        hidden = {
            "url": self.url and _masked(self.url),
            "document_url": self.document_url and _masked(self.document_url),
            "args": [
                HIDDEN if is_secret else _masked(arg) for arg, is_secret in zip(self.args, after_flag, strict=False)
            ],
        }
        return self.model_copy(update=hidden)._with_secrets(lambda _: HIDDEN)

    def without_references(self) -> Self:
        return self._with_secrets(lambda value: HIDDEN if REFERENCE in value else value)

    def blanks(self) -> Iterator[str]:
        """The fields whose secrets an export left out."""
        for name, value in self:
            if isinstance(value, dict):
                yield from (f"{name}.{key}" for key in value if value[key] == HIDDEN)
            elif HIDDEN in str(value):
                yield name

    def resolved(self, vault: Vault) -> Self:
        def filled(value: str) -> str:
            start, mark, name = value.partition(REFERENCE)
            return start + (vault.reveal(name).get_secret_value() if mark else "")

        return self._with_secrets(filled)

    def scrubbed(self, value: Any) -> Any:
        """Servers repeat what they were sent, in errors above all."""
        headers = [text for name, text in self.headers.items() if name.lower() not in _PLAIN_HEADERS]
        variables = [text for name, text in self.env.items() if re.fullmatch(_SECRET_NAME, name, re.I)]
        shown = self.without_secrets()
        hidden = _words(self.url, *self.args) - _words(shown.url, *shown.args)
        secrets = {*(text.rpartition(" ")[2] for text in (*headers, *variables)), *hidden}
        return _without(
            value, sorted((each for each in secrets if len(each) >= _SHORTEST_SECRET), key=len, reverse=True)
        )

    def _with_secrets(self, changed: Callable[[str], str]) -> Self:
        """With each header, each variable and the Nacos password changed."""
        headers = {name: changed(value) for name, value in self.headers.items()}
        env = {name: changed(value) for name, value in self.env.items()}
        nacos = self.nacos
        if nacos and nacos.password:
            nacos = nacos.model_copy(update={"password": changed(nacos.password)})
        return self.model_copy(update={"headers": headers, "env": env, "nacos": nacos})


def _words(*texts: str | None) -> set[str]:
    return {word for text in texts for word in re.findall(r"[\w.~%+-]+", text or "")}


def _without(value: Any, secrets: list[str]) -> Any:
    if isinstance(value, dict):
        return {name: _without(item, secrets) for name, item in value.items()}
    if isinstance(value, list):
        return [_without(item, secrets) for item in value]
    for secret in secrets if isinstance(value, str) else ():
        value = value.replace(secret, HIDDEN)
    return value


def _masked(text: str) -> str:
    text = re.sub(r"(?<=://)[^/?#]*@", f"{HIDDEN}@", text)
    if re.match(r"[\w+.-]+://[^;\s]*$", text):
        text = re.sub(r"(?<=[?&])([^=&]*=)[^&]*", rf"\1{HIDDEN}", text)
    elif named := _ASSIGNMENT.search(text):
        return text[: named.end()] + HIDDEN
    return _LONG_RANDOM.sub(HIDDEN, text)
