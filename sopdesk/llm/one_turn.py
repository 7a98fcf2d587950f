"""One request to a model, outside the loop: drafting an agent, or looking at a picture."""

import asyncio
from collections.abc import Sequence
from typing import cast

from pydantic_ai.direct import model_request_stream
from pydantic_ai.messages import ModelRequest, UserContent, UserPromptPart
from pydantic_ai.settings import ModelSettings

from sopdesk.errors import ModelError
from sopdesk.llm.choice import ModelChoice
from sopdesk.llm.faults import fault_of
from sopdesk.llm.providers import in_use, open_language_model, what_to_check, without_secrets


async def reply_of(choice: ModelChoice, content: str | Sequence[UserContent], seconds: float) -> str:
    model = open_language_model(choice)
    settings = cast(ModelSettings, {"timeout": seconds} | ({"openai_store": False} if model.system == "openai" else {}))
    try:
        async with (
            asyncio.timeout(seconds),
            in_use(model),
            model_request_stream(model, [ModelRequest([UserPromptPart(content)])], model_settings=settings) as stream,
        ):
            async for _ in stream:
                pass
            return stream.get().text or ""
    except Exception as error:  # a server's malformed reply surfaces as any kind of exception
        text = without_secrets(f"The model {choice.name} is unreachable or gave no answer: {fault_of(error)}", choice)
        raise ModelError(f"{text} {what_to_check(choice)}") from None
