"""The tools that read a question's attachments."""

import asyncio
from typing import Any

from pydantic import BaseModel, Field

from sopdesk.access.credentials import Vault
from sopdesk.errors import ModelError, NotFoundError
from sopdesk.llm import models
from sopdesk.llm.choice import ModelChoice
from sopdesk.settings import Settings
from sopdesk.store.database import Database
from sopdesk.text.terms import terms
from sopdesk.tools.base import Tool
from sopdesk.tools.context import ToolContext
from sopdesk.user_files.attachments import Attachment, content_of

_MOST_BYTES, _PART_CHARACTERS = 12_000, 600


class Arguments(BaseModel, extra="forbid"):
    attachment: str = Field(description="Its name or id.")
    question: str = Field("", description="What you want to know from it.")


class ImageSettings(BaseModel, frozen=True, extra="forbid"):
    model: str | None = Field(None, description="A named model with vision. Without one, the text is read by OCR.")


def analyze_text_file(database: Database) -> Tool:
    async def call(arguments: dict[str, Any], context: ToolContext) -> dict[str, Any]:
        asked = Arguments.model_validate(arguments)
        text, _ = await asyncio.to_thread(content_of, database, _find(asked.attachment, context))
        return await asyncio.to_thread(_excerpt, text, asked.question)

    description = "Read a document that the user attached. Of a long one, you get the parts that match the question."
    return Tool("analyze_text_file", description, Arguments.model_json_schema(), call)


def analyze_image(database: Database, settings: Settings, own: ImageSettings) -> Tool:
    def vision_model(name: str) -> ModelChoice:
        with database.reading() as connection:
            model = models.named(models.load_models(connection), name)
        return models.choice_of(model, Vault(database, settings))

    async def call(arguments: dict[str, Any], context: ToolContext) -> dict[str, Any]:
        from pydantic_ai.messages import BinaryContent

        from sopdesk.llm.one_turn import reply_of

        asked = Arguments.model_validate(arguments)
        text, picture = await asyncio.to_thread(content_of, database, _find(asked.attachment, context))
        if own.model and picture:
            choice = await asyncio.to_thread(vision_model, own.model)
            request: list[str | BinaryContent] = [
                asked.question or "Describe this picture, and copy its text.",
                BinaryContent(picture, media_type="image/jpeg"),
            ]
            try:
                return {"read_by": "a vision model", "text": await reply_of(choice, request, settings.model_timeout)}
            except ModelError:
                context.warn("tool_failed", "The vision model failed, so only the picture's text was read.")
        note = "OCR, which reads text and does not see what a picture shows"
        return {"read_by": note, **await asyncio.to_thread(_excerpt, text, asked.question)}

    return Tool("analyze_image", "Look at a picture that the user attached.", Arguments.model_json_schema(), call)


def _find(name: str, context: ToolContext) -> Attachment:
    for attachment in reversed(context.attachments):
        if name in (attachment.id, attachment.name):
            return attachment
    names = ", ".join(each.name for each in context.attachments) or "none"
    raise NotFoundError(f"There is no attachment {name[:80]!r}. The attachments are: {names}.")


def _excerpt(text: str, question: str) -> dict[str, Any]:
    from rank_bm25 import BM25Plus

    if len(text.encode()) <= _MOST_BYTES:
        return {"text": text} if text else {"note": "No text was found in it."}
    parts = [""]
    for line in text.splitlines(keepends=True):
        for start in range(0, len(line), _PART_CHARACTERS):
            if len(parts[-1]) + len(line[start : start + _PART_CHARACTERS]) > _PART_CHARACTERS:
                parts.append("")
            parts[-1] += line[start : start + _PART_CHARACTERS]
    scores = BM25Plus([terms(part) or [""] for part in parts], delta=0).get_scores(terms(question))
    chosen, room = [], _MOST_BYTES
    for index in sorted(range(len(parts)), key=lambda index: -scores[index]):
        if (room := room - len(parts[index].encode())) < 0:
            break
        chosen.append(index)
    return {
        "note": "The file is long, so these are only parts of it.",
        "parts": [parts[i].strip() for i in sorted(chosen)],
    }
