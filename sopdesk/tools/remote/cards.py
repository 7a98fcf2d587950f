"""Fetching and reading an outside agent's card."""

import asyncio
import copy
from typing import Any, cast, get_args
from urllib.parse import urlsplit

import httpx
from a2a.client.card_resolver import parse_agent_card
from a2a.types import AgentCard, AgentInterface
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH

from sopdesk.errors import ToolError
from sopdesk.tools.base import Question
from sopdesk.tools.remote.address import Address, Binding
from sopdesk.tools.remote.nacos import Nacos
from sopdesk.tools.remote.peer_http import guarded_client, json_object
from sopdesk.tools.remote.servers import Listed

_SECONDS = 30


async def fetch_card(address: Address) -> dict[str, Any]:
    if address.nacos:
        async with Nacos(address.nacos) as nacos:
            return await nacos.card(address.nacos.name)
    try:
        url = httpx.URL(str(address.document_url))
        async with asyncio.timeout(_SECONDS), guarded_client(str(address.url), address.headers) as client:
            if url.path.endswith(".json"):
                reply = await client.get(url)
            else:  # the agent's own address, or else a card under a name of its own
                reply = await client.get(url.copy_with(path=url.path.rstrip("/") + AGENT_CARD_WELL_KNOWN_PATH))
                if reply.status_code == 404:
                    reply = await client.get(url)
    except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
        raise ToolError(
            f"The card could not be fetched from {urlsplit(address.document_url).hostname!s} ({type(error).__name__})."
        ) from error
    if not reply.is_success:
        raise ToolError(f"The card's address answered HTTP {reply.status_code}. It usually ends in agent-card.json.")
    return json_object(reply)


def read_card(document: dict[str, Any]) -> AgentCard:
    """Of A2A 1.0 or 0.3, with only the interfaces that sopdesk can use."""
    try:
        card = parse_agent_card(copy.deepcopy(document))
    except Exception as error:  # the SDK raises anything on a malformed card
        raise ToolError(f"It is not a valid agent card ({' '.join(str(error).split())[:200]}).") from error
    usable = [each for each in card.supported_interfaces if _is_usable(each)]
    if not card.name or not usable:
        raise ToolError("The card needs a name, and an http or https address for JSONRPC or HTTP+JSON.")
    del card.supported_interfaces[:]
    card.supported_interfaces.extend(usable)
    return card


def bindings_of(card: AgentCard) -> list[Binding]:
    return [*dict.fromkeys(cast(Binding, each.protocol_binding) for each in card.supported_interfaces)]


def interface_of(card: AgentCard, binding: Binding | None) -> AgentInterface:
    binding = binding or bindings_of(card)[0]
    if not (offered := [each for each in card.supported_interfaces if each.protocol_binding == binding]):
        raise ToolError(f"The card offers no {binding}, only {' and '.join(bindings_of(card))}.")
    return min(offered, key=lambda each: not each.protocol_version.startswith("1"))


def as_tool(card: AgentCard) -> Listed:
    about = dict.fromkeys([card.description, *(skill.description or skill.name for skill in card.skills)])
    description = f"Ask the outside agent {card.name[:200]}. {' '.join(about)}".strip()[:2000]
    return Listed(name="ask", description=description, parameters=Question.model_json_schema())


def _is_usable(interface: AgentInterface) -> bool:
    try:
        url = httpx.URL(interface.url)
    except httpx.InvalidURL:
        return False
    is_on_the_web = url.scheme in ("http", "https") and bool(url.host) and 0 < (url.port or 80) < 2**16
    return is_on_the_web and interface.protocol_binding in get_args(Binding)
