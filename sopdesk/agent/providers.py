"""Opens the model that a name such as `anthropic:NAME` stands for."""

import inspect
import os
from dataclasses import dataclass
from typing import Any

from dotenv import dotenv_values
from pydantic import SecretStr
from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import Provider, infer_provider_class

from sopdesk.errors import ConfigurationError

_COMPATIBLE = "openai-compatible"
_OLLAMA_URL = "http://localhost:11434/v1"


@dataclass(frozen=True)
class ModelChoice:
    name: str
    url: str | None = None
    key: SecretStr | None = None


def open_model(choice: ModelChoice) -> Model:
    kind, _, name = choice.name.partition(":")
    if not name:
        raise ConfigurationError(
            f"SOPDESK_MODEL is {choice.name!r}, but needs the form PROVIDER:NAME, such as anthropic:NAME, "
            f"openai:NAME, ollama:NAME or {_COMPATIBLE}:NAME."
        )
    try:
        if kind == _COMPATIBLE:
            return _compatible_model(name, choice)
        return infer_model(choice.name, lambda _: _provider(kind, choice))
    except (UserError, ValueError, ImportError) as error:
        raise ConfigurationError(
            f"Cannot use the model {choice.name}: {str(error).partition(chr(10))[0]} "
            "Check SOPDESK_MODEL, SOPDESK_MODEL_URL and SOPDESK_MODEL_KEY."
        ) from error


def _compatible_model(name: str, choice: ModelChoice) -> Model:
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    if not choice.url:
        raise ConfigurationError(f"The model {choice.name} needs SOPDESK_MODEL_URL, such as http://HOST:PORT/v1.")
    return OpenAIChatModel(
        name, provider=OpenAICompatibleProvider(_COMPATIBLE, base_url=choice.url, api_key=choice.key)
    )


def _provider(kind: str, choice: ModelChoice) -> Provider[Any]:
    provider = infer_provider_class(kind)
    url = choice.url or (os.environ.get("OLLAMA_BASE_URL", _OLLAMA_URL) if kind == "ollama" else None)
    if url and "base_url" not in inspect.signature(provider).parameters:
        raise ConfigurationError(f"The provider {kind} has a fixed address. For another, use {_COMPATIBLE}:NAME.")
    options = {"base_url": url, "api_key": choice.key.get_secret_value() if choice.key else _usual_key(kind)}
    return provider(**{option: value for option, value in options.items() if value})


def _usual_key(kind: str) -> str | None:
    """Providers read their own variable from the environment, but people also put it in `.env`."""
    variable = f"{kind.partition('-')[0].upper()}_API_KEY"
    return os.environ.get(variable) or dotenv_values(".env", encoding="utf-8-sig").get(variable)
