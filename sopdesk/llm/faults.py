"""The ways in which a request to a model goes wrong, and what an admin is told of each."""

import re
from typing import Literal

from pydantic_ai import exceptions
from pydantic_ai.messages import ModelResponse

Kind = Literal["unavailable", "timeout", "rejected", "refusal", "context_full", "raw_tool_call"]

_RAW_TOOL_CALL = re.compile(r"<tool_call>|<function=|\[TOOL_CALLS\]|<\|python_tag\|>|<｜tool▁calls▁begin｜>")
_TOO_LONG = re.compile(r"context (?:length|size|window)|prompt is too long|maximum model length", re.IGNORECASE)
_NO_TOOLS = re.compile(r"not support tools|enable-auto-tool-choice|requires --jinja")
TOOL_CALLING_ADVICE = (
    "Start vLLM with --enable-auto-tool-choice and --tool-call-parser, or llama.cpp with --jinja. "
    "For a model that cannot call tools, set SOPDESK_RETRIEVE_FIRST=true."
)


class ModelFaultError(Exception):
    """Only the kind `unavailable` is worth trying again on the same model."""

    def __init__(self, kind: Kind, cause: str, retry_after: float | None = None) -> None:
        super().__init__(cause)
        self.kind, self.retry_after = kind, retry_after


def fault_of(error: Exception) -> ModelFaultError:
    cause = str(error)[:1000] or type(error).__name__
    status = getattr(error, "status_code", None)
    is_rejected = status is not None and status < 500 and status not in (408, 409, 429)
    if isinstance(error, exceptions.ModelContextWindowExceededError) or (is_rejected and _TOO_LONG.search(cause)):
        return ModelFaultError("context_full", cause)
    if isinstance(error, exceptions.ContentFilterError):
        return ModelFaultError("refusal", cause)
    if isinstance(error, exceptions.ModelTimeoutError | TimeoutError):
        return ModelFaultError("timeout", cause)
    if isinstance(error, exceptions.ModelEmptyResponseError):
        return ModelFaultError("unavailable", "Its reply was empty, or was no event stream.")
    if _NO_TOOLS.search(cause):
        return ModelFaultError("rejected", f"{cause} {TOOL_CALLING_ADVICE}")
    if is_rejected or isinstance(error, exceptions.UserError | exceptions.ModelQuotaExceededError):
        return ModelFaultError("rejected", cause)
    return ModelFaultError("unavailable", cause, getattr(error, "retry_after", None))


def fault_in(response: ModelResponse) -> ModelFaultError | None:
    if response.finish_reason == "content_filter":
        return ModelFaultError("refusal", "It declined to answer.")
    if (response.provider_details or {}).get("finish_reason") == "model_context_window_exceeded":
        return ModelFaultError("context_full", "Its context is full.")
    if response.finish_reason == "length":
        return None
    if response.state != "complete" or response.finish_reason == "error":
        return ModelFaultError("unavailable", "The stream ended before the answer did.")
    if response.tool_calls:
        return None
    if _RAW_TOOL_CALL.search(response.text or ""):
        return ModelFaultError("raw_tool_call", f"It wrote a tool call as plain text. {TOOL_CALLING_ADVICE}")
    return None if (response.text or "").strip() else ModelFaultError("unavailable", "It returned an empty answer.")
