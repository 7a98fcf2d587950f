"""Turns the short requests that Nexent's manual teaches into those of the specification."""

from typing import Any

from sopdesk.store.database import new_id

_ON_A_TASK = ("GetTask", "CancelTask", "SubscribeToTask")


def is_of_version_03(call: dict[str, Any]) -> bool:
    return "/" in str(call.get("method"))


def in_full(body: dict[str, Any], is_rpc: bool) -> dict[str, Any]:
    if not is_rpc:
        return _with_whole_message(body)
    if is_of_version_03(body) or not isinstance(params := body.get("params"), dict):
        return body
    if body.get("method") in _ON_A_TASK and "taskId" in params:
        params = {"id": params["taskId"], **params}
    return {**body, "params": _with_whole_message(params)}


def _with_whole_message(params: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(given := params.get("message"), dict):
        return params
    message = {name: params[name] for name in ("contextId", "taskId") if name in params} | given
    is_short = "content" in given or given.get("role") == "user"
    if given.get("role") == "user" or (is_short and "role" not in given):
        message["role"] = "ROLE_USER"
    if "content" in given and "parts" not in given:
        message["parts"] = [{"text": message.pop("content")}]
    if is_short and "message_id" not in given:
        message.setdefault("messageId", new_id())
    return {**params, "message": message}
