"""The models that an agent may use: the one in the settings, or one from the admins' list."""

from dataclasses import replace
from datetime import datetime

import sqlalchemy as sa
from pydantic import BaseModel, Field, HttpUrl, field_validator

from sopdesk.access.credentials import Vault
from sopdesk.errors import ConfigurationError
from sopdesk.llm.choice import QUOTING, ModelChoice
from sopdesk.settings import Settings
from sopdesk.store.tables import named_models


class ModelSpec(BaseModel, frozen=True, extra="forbid"):
    model: str = Field(pattern=r"^(quoting|[a-z][a-z0-9-]*:\S+)$", max_length=300)
    url: str | None = Field(None, pattern=r"^https?://[^\s@?]+$", max_length=500)
    credential: str | None = None  # the name of its key
    vision: bool = False
    retrieve_first: bool = False
    context_tokens: int | None = Field(None, ge=2000, le=100_000_000)

    @field_validator("url")
    @classmethod
    def _has_a_host(cls, url: str | None) -> str | None:
        if url:
            HttpUrl(url)
        return url


class NamedModel(ModelSpec, frozen=True):
    name: str
    created_at: datetime


def load_models(connection: sa.Connection) -> dict[str, NamedModel]:
    rows = connection.execute(named_models.select().order_by(named_models.c.name))
    return {row.name: NamedModel(name=row.name, created_at=row.created_at, **row.spec) for row in rows}


def named(models: dict[str, NamedModel], name: str) -> NamedModel:
    if name not in models:
        raise ConfigurationError(f"There is no model named {name[:80]!r}. An admin can run: sopdesk model add")
    return models[name]


def choice_of(model: NamedModel, vault: Vault) -> ModelChoice:
    return ModelChoice(model.model, model.url, vault.reveal(model.credential) if model.credential else None, None)


def configured(settings: Settings) -> list[ModelChoice]:
    """The model in the settings, then its fallback. Their keys may still be references."""
    choices = [ModelChoice(settings.model or QUOTING, settings.model_url, settings.model_key)]
    if settings.model and settings.fallback_model:
        url, key = settings.fallback_model_url, settings.fallback_model_key
        choices.append(ModelChoice(settings.fallback_model, url, key, "SOPDESK_FALLBACK_MODEL"))
    return choices


def with_key(choice: ModelChoice, vault: Vault) -> ModelChoice:
    return replace(choice, key=vault.resolve(choice.key))
