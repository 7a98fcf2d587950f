"""Outside agents as callers see them. Apart from the code that reaches them, which loads the A2A SDK."""

from typing import Literal

from pydantic import BaseModel, Field

from sopdesk.tools.remote.address import Binding, Registry


class Skill(BaseModel, frozen=True):
    name: str
    description: str


class PeerSummary(BaseModel, frozen=True):
    name: str
    display_name: str  # this and the next are from its card
    description: str
    enabled: bool
    groups: list[str]  # if any, it is asked only for these and admins
    is_failing: bool = False  # its last call or refresh failed


class Peer(PeerSummary, frozen=True):
    version: str
    skills: list[Skill]
    bindings: list[Binding]
    binding: Binding | None  # the one in use
    url: str | None  # where it is called
    protocol_version: str | None
    card_url: str | None
    nacos: Registry | None
    headers: list[str]  # their names
    credential_host: str = Field(description="The only scheme, host and port that get the headers.")
    problem: str | None


class Scanned(BaseModel, frozen=True):
    name_in_nacos: str
    name: str | None = None
    status: Literal["added", "refreshed", "failed"]
    reason: str | None = None


class ScanReport(BaseModel, frozen=True):
    agents: list[Scanned]
