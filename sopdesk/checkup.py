"""What `sopdesk doctor` reports."""

from pydantic import BaseModel


class Check(BaseModel, frozen=True):
    name: str
    ok: bool
    message: str


class Checkup(BaseModel, frozen=True):
    ok: bool
    checks: list[Check]
