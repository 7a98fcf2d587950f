"""The ASGI app that serves all three APIs."""

import asyncio
import json
import re
from collections import deque

from starlette.requests import Request
from starlette.responses import JSONResponse

from tests.support.fake_models import chat, messages, responses
from tests.support.fake_models.replies import MalformedError, Reply

KEY = "fake-model-key-0123456789"
PROVIDERS = {
    "anthropic": "anthropic:claude-sonnet-5-5",
    "openai": "openai:gpt-5.5",
    "openai-compatible": "openai-compatible:local-model",
}
_FORMATS = {"/v1/messages": messages, "/v1/responses": responses, "/v1/chat/completions": chat}
_AZURE = re.compile(r"^/openai/(?:v1|deployments/[^/]+)")


class FakeModels:
    """Gives the replies of its script in order, the last one for ever. A reply may be a function of the request."""

    def __init__(self):
        self.url, self.loaded = None, []  # Ollama's models in memory
        self.play()

    def play(self, *script):
        self._script = deque(script)
        self.requests, self.refused, self.hung_up = deque(maxlen=100), [], 0

    def settings(self, provider, prefix="model"):
        url = self.url if provider == "anthropic" else f"{self.url}/v1"
        return {prefix: PROVIDERS.get(provider, provider), f"{prefix}_url": url, f"{prefix}_key": KEY}

    async def __call__(self, scope, receive, send):
        if scope["type"] != "http":
            return None
        if scope["path"] == "/api/ps":
            return await JSONResponse({"models": self.loaded})(scope, receive, send)
        request, wire = Request(scope, receive), _FORMATS[_AZURE.sub("/v1", scope["path"])]
        body = await request.json()
        reply = self._reply(wire, request, body)
        if reply.delay:
            try:
                await asyncio.wait_for(receive(), reply.delay)
                self.hung_up += 1
            except TimeoutError:
                pass
        if reply.status != 200:
            error = JSONResponse(wire.error(reply.status, reply.text), reply.status, {"retry-after-ms": "1"})
            return await error(scope, receive, send)
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"text/event-stream")]})
        frames = "".join(map(_frame, wire.events(body, reply))).encode()
        return await send({"type": "http.response.body", "body": frames, "more_body": reply.ending == "cut"})

    def _reply(self, wire, request, body):
        key = request.headers.get("x-api-key") or request.headers.get("api-key")
        key = key or request.headers.get("authorization", "").removeprefix("Bearer ")
        if key != KEY:
            return Reply(f"Incorrect API key: {key}", status=401)
        try:
            asked = wire.read(body)
        except (MalformedError, KeyError, ValueError) as error:
            self.refused.append(str(error))
            return Reply(str(error), status=400)
        self.requests.append(asked)
        reply = self._script.popleft() if len(self._script) > 1 else self._script[0]
        return reply(asked) if callable(reply) else reply


def _frame(event):
    name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
    return f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n"
