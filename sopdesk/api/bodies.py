"""What request bodies have in common."""

from typing import Any

from pydantic import BaseModel, model_validator


class Body(BaseModel, extra="forbid"):
    """A misspelt field is refused, since ignoring `knowledge_base` would search them all. Null means the default."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        return {name: value for name, value in given.items() if value is not None} if isinstance(given, dict) else given
