"""Ollama drops the oldest messages that do not fit its context, with no error. So it is asked for the size."""

import os
from contextlib import suppress

import httpx2

from sopdesk.llm.choice import ModelChoice

SMALLEST_CONTEXT = 4096  # its default below 24 GiB of video memory
_SECONDS = 3


def url_of(choice: ModelChoice) -> str:
    return choice.url or os.environ.get("OLLAMA_BASE_URL", "http://localhost:11434/v1")


def loaded_context(choice: ModelChoice) -> int | None:
    """None until the model is loaded."""
    name = choice.name.partition(":")[2].lower()
    headers = {"Authorization": f"Bearer {choice.key.get_secret_value()}"} if choice.key else {}
    with suppress(httpx2.HTTPError, httpx2.InvalidURL, LookupError, TypeError, ValueError, AttributeError):
        url = f"{url_of(choice).rstrip('/').removesuffix('/v1')}/api/ps"
        for model in httpx2.get(url, headers=headers, timeout=_SECONDS).raise_for_status().json()["models"]:
            if model["name"].lower() in (name, f"{name}:latest"):
                return int(model["context_length"]) or None
    return None


def context_tokens(choice: ModelChoice, configured: int | None) -> int | None:
    """The size to keep to. For any other provider, that is the configured one."""
    if not choice.name.startswith("ollama:"):
        return configured
    return min(filter(None, [loaded_context(choice), configured]), default=SMALLEST_CONTEXT)
