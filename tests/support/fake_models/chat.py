"""OpenAI's Chat Completions, with the demands of DeepSeek (reasoning) and Gemini (signatures) added."""

import json
from uuid import uuid4

from tests.support.fake_models.replies import Asked, pieces, require, require_name

_EXTRA = {"google": {"thought_signature": "signed"}}


def read(body):
    tools = [tool["function"]["name"] for tool in body.get("tools", [])]
    require(tools or "tool_choice" not in body, "tool_choice needs tools")
    asked = Asked(body, tools=tools, may_call=bool(tools) and body.get("tool_choice") != "none")
    awaited = []
    for message in body["messages"]:
        role, content = message["role"], message.get("content")
        if role == "tool":
            require(message["tool_call_id"] in awaited, "a tool message must answer a call just before it")
            require(content, "empty tool result")
            awaited.remove(message["tool_call_id"])
            asked.results.append(json.loads(content))
            continue
        require(not awaited, "each tool call needs one tool message next")
        calls = message.get("tool_calls", [])
        require(content or calls, "empty message")
        awaited = [call["id"] for call in calls]
        require(len(set(awaited)) == len(awaited), "tool call ids must be unique")
        for call in calls:
            require_name(call["id"])
            require(_is_json(call["function"]["arguments"]), "arguments must be JSON")
            if call["id"].startswith("chat_"):
                require(_reasoning_field(body) in message, "the reasoning must be sent back")
                require(call.get("extra_content") == _EXTRA, "extra_content must be sent back")
        if role in ("system", "developer"):
            asked.system += content
        elif content:
            (asked.prompts if role == "user" else asked.answers).append(content)
    require(not awaited and body["messages"][-1]["role"] != "assistant", "the history ends with the assistant")
    return asked


def _reasoning_field(body):
    return "reasoning" if "ollama" in body["model"] else "reasoning_content"


def _is_json(text):
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def error(status, message):
    return {"error": {"message": message, "type": "invalid_request_error" if status == 400 else "server_error"}}


def events(body, reply):
    head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": body["model"]}

    def chunk(finish_reason=None, **delta):
        return {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}

    yield chunk(role="assistant", **{_reasoning_field(body): "Let me see."})
    yield from (chunk(content=piece) for piece in pieces(reply.text))
    for at, (name, arguments) in enumerate(reply.written_calls()):
        index = {"index_0": {"index": 0}, "no_index": {}}.get(reply.quirk, {"index": at})
        call_id = "chat_0" if reply.quirk == "same_id" else f"chat_{uuid4().hex[:20]}"
        opening = {"id": call_id, "type": "function", "function": {"name": name, "arguments": ""}}
        yield chunk(tool_calls=[{**index, **opening, "extra_content": _EXTRA}])
        yield from (chunk(tool_calls=[{**index, "function": {"arguments": p}}]) for p in pieces(arguments, 16))
    if reply.ending in ("cut", "eof"):
        return
    normal = "tool_calls" if reply.calls and reply.quirk != "finish_stop" else "stop"
    yield chunk({"length": "length", "refusal": "content_filter", "normal": normal}[reply.ending])
    usage = {"prompt_tokens": reply.tokens, "completion_tokens": 10, "total_tokens": reply.tokens + 10}
    yield {**head, "choices": [], "usage": {**usage, "prompt_tokens_details": {"cached_tokens": 40}}}
    yield "[DONE]"
