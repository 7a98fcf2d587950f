"""Opens the model that a name such as `anthropic:NAME` stands for."""

import inspect
import os
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from typing import Any

import httpx2
from dotenv import dotenv_values
from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import Provider, infer_provider_class

from sopdesk.errors import ConfigurationError
from sopdesk.llm import ollama
from sopdesk.llm.choice import ModelChoice

_COMPATIBLE = "openai-compatible"
_URL_PARAMETERS = ("base_url", "azure_endpoint", "api_base")
_AZURE_VERSION = "2024-10-21"
_WITH_OUR_CLIENT = ("anthropic", "openai", "ollama", _COMPATIBLE)

_tls_context = cache(httpx2.create_ssl_context)  # loading the certificates costs more than the rest of a run


def open_language_model(choice: ModelChoice) -> Model:
    kind, _, name = choice.name.partition(":")
    if not name:
        raise ConfigurationError(
            f"{choice.setting} is {choice.name!r}, but needs the form PROVIDER:NAME, such as anthropic:NAME, "
            f"openai:NAME, ollama:NAME or {_COMPATIBLE}:NAME."
        )
    try:
        if kind in (_COMPATIBLE, "ollama"):
            return _chat_model(kind, name, choice)
        return infer_model(choice.name, lambda _: _provider(kind, choice))
    except (UserError, ValueError, ImportError) as error:
        cause = str(error).partition("\n")[0]
        raise ConfigurationError(f"Cannot use the model {choice.name}: {cause} {what_to_check(choice)}") from error


@asynccontextmanager
async def in_use(model: Model) -> AsyncIterator[Model]:
    """Each run has connections of its own, since runs may be on different event loops. This closes them."""
    async with model:
        try:
            yield model
        finally:
            if model.provider and model.system in _WITH_OUR_CLIENT:
                await model.provider.client.close()


def what_to_check(choice: ModelChoice) -> str:
    if choice.setting is None:
        return "An admin should check it in `sopdesk model list`."
    return f"Check {choice.setting}, {choice.setting}_URL and {choice.setting}_KEY."


def without_secrets(text: str, choice: ModelChoice) -> str:
    """Servers echo keys in their errors, and a URL may hold a password."""
    key = _key(choice)
    return re.sub(r"//[^/@\s]{1,300}@", "//", text.replace(key, "***") if key else text)


def _chat_model(kind: str, name: str, choice: ModelChoice) -> Model:
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    from sopdesk.llm.compatible import CompatibleModel, MendedOllamaModel, StreamingClient

    if kind == "ollama":
        return MendedOllamaModel(name, provider=_provider(kind, choice))
    if not choice.url:
        url = f"{choice.setting}_URL" if choice.setting else "a url"
        raise ConfigurationError(f"The model {choice.name} needs {url}, such as http://HOST:PORT/v1.")
    client = StreamingClient(verify=_tls_context())
    provider = OpenAICompatibleProvider(_COMPATIBLE, base_url=choice.url, api_key=choice.key, http_client=client)
    return CompatibleModel(name, provider=provider)


def _provider(kind: str, choice: ModelChoice) -> Provider[Any]:
    provider = infer_provider_class(kind)
    url = ollama.url_of(choice) if kind == "ollama" else choice.url
    parameter = next((name for name in _URL_PARAMETERS if name in inspect.signature(provider).parameters), "")
    if url and not parameter:
        raise ConfigurationError(f"The provider {kind} has a fixed address. For another, use {_COMPATIBLE}:NAME.")
    if url and kind == "anthropic":  # its client adds the /v1 itself
        url = url.rstrip("/").removesuffix("/v1")
    options = {parameter: url, "api_key": _key(choice), "http_client": kind in _WITH_OUR_CLIENT and _client()}
    if kind == "azure" and url and "/openai/v1" not in url:  # its older API needs a version
        options["api_version"] = os.environ.get("OPENAI_API_VERSION", _AZURE_VERSION)
    return provider(**{option: value for option, value in options.items() if value})


def _client() -> httpx2.AsyncClient:
    return httpx2.AsyncClient(verify=_tls_context())


def _key(choice: ModelChoice) -> str | None:
    """Providers read their own variable from the environment, but people also put it in `.env`."""
    if choice.key:
        return choice.key.get_secret_value()
    variable = f"{re.split('[-:]', choice.name)[0].upper()}_API_KEY"
    return os.environ.get(variable) or dotenv_values(".env", encoding="utf-8-sig").get(variable)
