"""Sends one message to an outside agent, and waits for its reply."""

import asyncio
import json
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing, suppress
from typing import Any, cast

import httpx
from a2a import types as a2a
from a2a.client import Client, ClientConfig, ClientFactory
from a2a.client.errors import A2AClientError
from a2a.utils.errors import A2AError
from google.protobuf.json_format import MessageToDict

from sopdesk.errors import ToolError
from sopdesk.store.database import new_id
from sopdesk.tools.remote.address import Address
from sopdesk.tools.remote.cards import interface_of, read_card
from sopdesk.tools.remote.peer_http import guarded_client, origin_of
from sopdesk.tools.remote.peer_replies import PeerReply

_UNDER_WAY = (a2a.TaskState.TASK_STATE_SUBMITTED, a2a.TaskState.TASK_STATE_WORKING)
_WAITING = (a2a.TaskState.TASK_STATE_INPUT_REQUIRED, a2a.TaskState.TASK_STATE_AUTH_REQUIRED)
_CANCEL_SECONDS = 2


async def send(
    address: Address,
    document: dict[str, Any],
    text: str,
    metadata: dict[str, Any] | None = None,
    *,
    context_id: str | None = None,
    task_id: str | None = None,
    can_reply: bool = False,
) -> PeerReply:
    """A task that is left unfinished is cancelled, unless it waits for input and the sender `can_reply`."""
    card = read_card(document)
    interface = a2a.AgentInterface()
    interface.CopyFrom(interface_of(card, address.binding))
    del card.supported_interfaces[:]
    card.supported_interfaces.append(interface)
    message = a2a.Message(message_id=new_id(), role=a2a.Role.ROLE_USER, parts=[a2a.Part(text=text)])
    message.context_id, message.task_id = context_id or "", task_id or ""
    message.metadata.update(metadata or {})
    task = a2a.Task()
    async with guarded_client(str(address.url), address.headers) as http:
        config = ClientConfig(httpx_client=http, supported_protocol_bindings=[interface.protocol_binding])
        config.polling = not card.capabilities.streaming  # or a slow task's id would never be known
        client = None
        try:
            client = ClientFactory(config).create(card)
            await _follow(client, message, task)
            return PeerReply.model_validate(address.scrubbed(_reply(task)))
        except ToolError:
            raise
        except Exception as error:  # a malformed reply surfaces as any kind of exception
            raise ToolError(address.scrubbed(_explained(error, address, interface.url))) from error
        finally:
            if client and task.id and task.status.state in (*_UNDER_WAY, *(() if can_reply else _WAITING)):
                with suppress(Exception):
                    await asyncio.wait_for(client.cancel_task(a2a.CancelTaskRequest(id=task.id)), _CANCEL_SECONDS)


async def _follow(client: Client, message: a2a.Message, task: a2a.Task) -> None:
    """Keeps `task` current, so that it can be cancelled at any point."""
    stream = client.send_message(a2a.SendMessageRequest(message=message))
    async with aclosing(cast(AsyncGenerator[a2a.StreamResponse, None], stream)) as events:
        async for event in events:
            _apply(event, task)
            is_first_sight = event.HasField("task") and message.task_id  # it may show the task as it was before
            if task.status.state and task.status.state not in _UNDER_WAY and not is_first_sight:
                break
    pause = 0.1
    while task.status.state in _UNDER_WAY:
        await asyncio.sleep(pause := min(pause * 1.5, 2))
        task.CopyFrom(await client.get_task(a2a.GetTaskRequest(id=task.id)))
    if not task.status.state:
        raise ToolError("The outside agent's reply holds neither a message nor a task.")


def _apply(event: a2a.StreamResponse, task: a2a.Task) -> None:
    if event.HasField("task"):
        task.CopyFrom(event.task)
    elif event.HasField("message"):
        task.context_id = event.message.context_id
        task.status.CopyFrom(a2a.TaskStatus(state=a2a.TaskState.TASK_STATE_COMPLETED, message=event.message))
    elif event.HasField("status_update"):
        task.id, task.context_id = event.status_update.task_id, event.status_update.context_id
        task.status.CopyFrom(event.status_update.status)
    elif event.HasField("artifact_update"):
        new = event.artifact_update.artifact
        known = next((each for each in task.artifacts if each.artifact_id == new.artifact_id), None)
        so_far = _text(part for each in task.artifacts for part in each.parts)
        if event.artifact_update.last_chunk and so_far and _text(new.parts) == so_far:
            return  # Nexent ends a stream with all that it has sent
        if known is None:
            task.artifacts.append(new)
        elif event.artifact_update.append:
            known.parts.extend(new.parts)
        else:
            known.CopyFrom(new)


def _reply(task: a2a.Task) -> dict[str, Any]:
    said = [task.status.message.parts]
    if task.status.state == a2a.TaskState.TASK_STATE_COMPLETED:
        last_words = [each.parts for each in task.history if each.role == a2a.Role.ROLE_AGENT][-1:]
        said = [each.parts for each in task.artifacts] or (said if said[0] else last_words)
    data = [MessageToDict(part.data) for parts in said for part in parts if part.HasField("data")]
    text = "\n\n".join(dict.fromkeys(filter(None, map(_text, said)))) or (
        json.dumps(data, ensure_ascii=False) if data else ""
    )
    state = a2a.TaskState.Name(task.status.state).removeprefix("TASK_STATE_").lower()
    if state == "completed" and text.lstrip().startswith("Error:"):  # as Nexent reports a failure
        state = "failed"
    ids = {"context_id": task.context_id or None, "task_id": task.id or None}
    return {"state": state, "text": text.strip(), "data": data, **ids}


def _text(parts: Iterable[a2a.Part]) -> str:
    return "".join(part.text for part in parts)


def _explained(error: Exception, address: Address, url: str) -> str:
    cause = error.__cause__
    is_of_a2a = isinstance(error, A2AError) and type(error) is not A2AClientError
    if isinstance(cause, httpx.HTTPStatusError) and (not is_of_a2a or cause.response.status_code in (401, 403)):
        status = cause.response.status_code
        if status not in (401, 403):
            return f"The outside agent answered HTTP {status}."
        if address.headers and origin_of(url) != origin_of(str(address.url)):
            return "The outside agent wants a credential, and its card names another host than ours is for."
        return f"The outside agent refused our credential, or wants one (HTTP {status}). See: sopdesk peer edit --help"
    if isinstance(cause, httpx.RequestError):
        return f"The outside agent cannot be reached ({type(cause).__name__})."
    if is_of_a2a:
        return f"The outside agent refused it: {error!s:.300}"
    return "The outside agent's reply is not valid A2A."
