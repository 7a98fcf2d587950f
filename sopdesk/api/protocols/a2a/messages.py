"""What a client's message asks for."""

from typing import Any

from a2a import types as a2a
from a2a.utils.errors import ContentTypeNotSupportedError, InvalidParamsError, PushNotificationNotSupportedError
from a2a.utils.task import validate_history_length
from google.protobuf.json_format import MessageToDict
from pydantic import BaseModel, Field, StrictBool

from sopdesk.answering.answers import PendingApproval
from sopdesk.api.protocols.a2a.views import HOW_TO_DECIDE
from sopdesk.validation import validated

_LONGEST_ID = 255
_DECISIONS = {"approve": True, "同意": True, "核准": True, "批准": True, "deny": False, "拒絕": False, "拒绝": False}


class Options(BaseModel):
    """From the metadata, where other keys are other people's."""

    as_of: str | None = None
    knowledge_bases: list[str] | None = None
    sopdesk_hops: int = Field(0, ge=0)


class _Decision(BaseModel, extra="forbid"):
    """With a misspelt `id` ignored, it would decide every call."""

    approve: StrictBool
    id: str | None = None


def check(request: a2a.SendMessageRequest) -> None:
    message = request.message
    validate_history_length(request.configuration)
    if request.configuration.HasField("task_push_notification_config"):
        raise PushNotificationNotSupportedError
    if message.role != a2a.Role.ROLE_USER:
        raise InvalidParamsError("A message to an agent has the role ROLE_USER.")
    if max(len(message.message_id), len(message.context_id)) > _LONGEST_ID or not message.context_id.isprintable():
        raise InvalidParamsError(f"An id has at most {_LONGEST_ID} printable characters.")


def question_in(message: a2a.Message) -> str:
    if any(part.WhichOneof("content") not in ("text", None) for part in message.parts):
        raise ContentTypeNotSupportedError("A question has only text parts.")
    return "\n".join(part.text for part in message.parts)


def options_in(request: a2a.SendMessageRequest) -> Options:
    return validated(Options, MessageToDict(request.metadata) | MessageToDict(request.message.metadata), "metadata")


def decisions_in(message: a2a.Message, pending: list[PendingApproval]) -> dict[str, bool]:
    """By approval id."""
    data: list[Any] = [MessageToDict(part.data) for part in message.parts if part.HasField("data")]
    given = [validated(_Decision, each, "data") for each in data]
    if not given:
        if (approve := decision_word(message)) is None:
            raise InvalidParamsError(f"The task waits for an approval. {HOW_TO_DECIDE}")
        given = [_Decision(approve=approve)]
    ids = [each.id for each in pending]
    if any(each.id not in (None, *ids) for each in given):
        raise InvalidParamsError("The task waits for no approval with that id.")
    given.sort(key=lambda each: not each.approve)  # where two disagree, the denial wins
    return {id_: each.approve for each in given for id_ in ids if each.id in (None, id_)}


def decision_word(message: a2a.Message) -> bool | None:
    """Only the exact word counts: "do not approve" must never read as a yes."""
    return _DECISIONS.get("".join(part.text for part in message.parts).strip().rstrip(".。").lower())
