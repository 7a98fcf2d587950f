"""OpenAI's Responses API, with nothing stored on the server."""

import json
from uuid import uuid4

from tests.support.fake_models.chat import error
from tests.support.fake_models.replies import Asked, pieces, require, require_name

__all__ = ["error", "events", "read"]


def read(body):
    tools = [tool["name"] for tool in body.get("tools", [])]
    asked = Asked(body, body.get("instructions") or "", tools, bool(tools) and body.get("tool_choice") != "none")
    awaited, has_reasoned = [], False
    for item in body["input"]:
        kind = item.get("type", "message")
        if kind == "reasoning":
            require(item.get("encrypted_content") == "sealed", "reasoning was not stored, and must be sent back whole")
            has_reasoned = True
        elif kind == "function_call":
            require_name(item["call_id"])
            require(item["call_id"] not in awaited, "call ids must be unique")
            require(has_reasoned or not item["call_id"].startswith("resp_"), "a call needs its reasoning item")
            awaited.append(item["call_id"])
        elif kind == "function_call_output":
            require(item["call_id"] in awaited, "an output must answer a call before it")
            awaited.remove(item["call_id"])
            asked.results.append(json.loads(_text(item["output"])))
            has_reasoned = False
        elif item["role"] in ("system", "developer"):
            asked.system += _text(item["content"])
        else:
            require(not awaited or item["role"] == "assistant", "each call needs an output")
            require(_text(item["content"]), "empty message")
            (asked.prompts if item["role"] == "user" else asked.answers).append(_text(item["content"]))
    require(not awaited, "each call needs an output")
    return asked


def _text(content):
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def events(body, reply):
    for number, event in enumerate(_events(body, reply)):
        yield {**event, "sequence_number": number}


def _events(body, reply):
    response = {"id": "resp_1", "object": "response", "created_at": 1, "model": body["model"], "output": []}
    yield {"type": "response.created", "response": {**response, "status": "in_progress"}}
    output = [{"type": "reasoning", "id": f"rs_{uuid4().hex}", "summary": [], "encrypted_content": "sealed"}]
    if reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        output.append({"type": "message", "id": f"msg_{uuid4().hex}", "role": "assistant", "content": content})
    for name, arguments in reply.written_calls():
        ids = {"id": f"fc_{uuid4().hex}", "call_id": f"resp_{uuid4().hex}"}
        output.append({"type": "function_call", **ids, "name": name, "arguments": arguments})
    for index, item in enumerate(output):
        place = {"output_index": index, "item_id": item["id"]}
        blank = {name: type(item[name])() for name in ("content", "arguments") if name in item}
        yield {"type": "response.output_item.added", "output_index": index, "item": {**item, **blank}}
        for piece in pieces(reply.text if item["type"] == "message" else ""):
            yield {"type": "response.output_text.delta", **place, "content_index": 0, "delta": piece, "logprobs": []}
        for piece in pieces(item.get("arguments", ""), 16):
            yield {"type": "response.function_call_arguments.delta", **place, "delta": piece}
        yield {"type": "response.output_item.done", "output_index": index, "item": {**item, "status": "completed"}}
    if reply.ending in ("cut", "eof"):
        return
    usage = {"input_tokens": reply.tokens, "output_tokens": 10, "total_tokens": reply.tokens + 10}
    usage |= {"input_tokens_details": {"cached_tokens": 40}, "output_tokens_details": {"reasoning_tokens": 0}}
    reason = {"length": "max_output_tokens", "refusal": "content_filter"}.get(reply.ending)
    status = "incomplete" if reason else "completed"
    ended = {"status": status, "output": output, "usage": usage, "incomplete_details": reason and {"reason": reason}}
    yield {"type": f"response.{status}", "response": {**response, **ended}}
