"""Anthropic's Messages API."""

import json
from uuid import uuid4

from tests.support.fake_models.replies import Asked, pieces, require, require_name, signature


def read(body):
    require(not {"temperature", "top_p", "top_k"} & body.keys(), "sampling parameters are refused")
    require(body.get("max_tokens"), "max_tokens is required")
    choice = body.get("tool_choice", {}).get("type", "auto")
    require(choice in ("auto", "none"), "forced tool choice is refused")
    tools = [tool["name"] for tool in body.get("tools", [])]
    asked = Asked(body, _text(body.get("system", "")), tools, choice == "auto" and bool(tools))
    messages, awaited = body["messages"], []
    require(messages and messages[0]["role"] == messages[-1]["role"] == "user", "a user must speak first and last")
    for at, message in enumerate(messages):
        blocks = _blocks(message["content"])
        require(blocks and all(b["text"].strip() for b in blocks if b["type"] == "text"), "empty content")
        results = [block for block in blocks if block["type"] == "tool_result"]
        require(
            sorted(r["tool_use_id"] for r in results) == sorted(awaited), "each tool_use needs one tool_result next"
        )
        require(blocks[: len(results)] == results, "tool results must come before any text")
        for result in results:
            asked.results.append(json.loads(_text(result["content"])))
            require(not result.get("is_error") or not asked.results[-1]["success"], "is_error on a success")
        uses = [block for block in blocks if block["type"] == "tool_use"]
        awaited = [use["id"] for use in uses]
        require(len(set(awaited)) == len(awaited), "tool_use ids must be unique")
        for use in uses:
            require_name(use["id"])
            require(tools and isinstance(use["input"], dict), "tool_use needs tools, and an object as input")
        if any(use["id"].startswith("toolu_") for use in uses):
            require(blocks[0]["type"] == "thinking", "thinking must be sent back")
            require(blocks[0]["signature"] == _signature(body, messages[:at]), "the history changed under a signature")
        texts = asked.prompts if message["role"] == "user" else asked.answers
        texts += [block["text"] for block in blocks if block["type"] == "text"]
    return asked


def _signature(body, messages):
    return signature(body.get("system"), body.get("tools"), messages)


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _text(content):
    return "".join(block["text"] for block in _blocks(content))


def error(status, message):
    kind = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}.get(status, "api_error")
    return {"type": "error", "error": {"type": kind, "message": message}}


def events(body, reply):
    usage = {"input_tokens": reply.tokens - 40, "cache_read_input_tokens": 40, "output_tokens": 1}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"], "content": []}
    yield {"type": "message_start", "message": {**message, "usage": usage}}
    signed = {"type": "signature_delta", "signature": _signature(body, body["messages"])}
    thought = [{"type": "thinking_delta", "thinking": "Let me see."}, signed]
    blocks = [({"type": "thinking", "thinking": "", "signature": ""}, thought)]
    if reply.text:
        blocks.append(({"type": "text", "text": ""}, [{"type": "text_delta", "text": p} for p in pieces(reply.text)]))
    for name, arguments in reply.written_calls():
        block = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": name, "input": {}}
        blocks.append((block, [{"type": "input_json_delta", "partial_json": p} for p in pieces(arguments, 16)]))
    for index, (block, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    if reply.ending in ("cut", "eof"):
        return
    reasons = {"length": "max_tokens", "refusal": "refusal", "normal": "tool_use" if reply.calls else "end_turn"}
    yield {"type": "message_delta", "delta": {"stop_reason": reasons[reply.ending]}, "usage": {"output_tokens": 10}}
    yield {"type": "message_stop"}
