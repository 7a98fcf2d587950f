"""Agents and their versions as callers see them."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from sopdesk.agent.spec import AgentSpec
from sopdesk.cautions import Warned
from sopdesk.store.knowledge_bases import Access


class AgentSummary(BaseModel, frozen=True):
    id: str
    name: str
    display_name: str
    description: str
    author: str
    published_version: int | None
    access: Access
    groups: list[str]
    can_edit: bool
    name_clash: bool
    a2a: bool = False
    can_share: bool = False  # and rename or delete it


class PublishedAgent(BaseModel, frozen=True):
    """As those who ask it see it."""

    id: str
    name: str
    display_name: str
    description: str
    version: int
    created_at: datetime


class Endpoint(BaseModel, frozen=True):
    endpoint_id: str
    card_url: str
    protocol_version: str
    rest_url: str
    jsonrpc_url: str


class Agent(Warned, AgentSummary, frozen=True):
    """Those who may not edit it get the summary of its published version alone."""

    draft: AgentSpec | None = None
    revision: str | None = Field(default=None, description="Send it with an edit, which is refused if it is stale.")
    has_unpublished_changes: bool = False
    problems: list[str] = []


class AgentVersion(Warned, frozen=True):
    version: int
    note: str
    published_by: str
    is_published: bool  # whether it is the one that users reach
    spec: AgentSpec
    created_at: datetime


class VersionWithEndpoint(Endpoint, AgentVersion, frozen=True):
    pass


class Difference(BaseModel, frozen=True):
    field: str
    before: Any
    after: Any


class Node(BaseModel, frozen=True):
    name: str
    version: int | None
    tools: list[str] = []
    collaborators: list["Node"] = []
    outside_collaborators: list[str] = []
    is_repeat: bool = Field(default=False, description="Its tools and collaborators are shown at its first place.")


def differences(before: Any, after: Any, path: str = "") -> Iterator[Difference]:
    if isinstance(before, dict) and isinstance(after, dict):
        for name in before | after:
            yield from differences(before.get(name), after.get(name), f"{path}.{name}".lstrip("."))
    elif before != after:
        yield Difference(field=path, before=before, after=after)
