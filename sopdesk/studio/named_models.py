"""The admins' list of models for agents to choose from."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from sopdesk.access import audit, rules
from sopdesk.access.callers import checked_name
from sopdesk.agent import references
from sopdesk.errors import ConfigurationError, ConflictError, InvalidInputError, NotFoundError
from sopdesk.llm.choice import QUOTING, ModelChoice
from sopdesk.llm.models import ModelSpec, NamedModel, load_models
from sopdesk.store import agents
from sopdesk.store.paging import DEFAULT_LIMIT, Page, page_of
from sopdesk.store.tables import credentials, named_models
from sopdesk.studio.checks import models_of, specs_of
from sopdesk.studio.workbench import Workbench
from sopdesk.validation import validated


@dataclass(frozen=True)
class NamedModels:
    _bench: Workbench

    def list(self, *, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[NamedModel]:
        rules.require_editor(self._bench.caller, "list the models")
        hidden = {} if self._bench.caller.is_admin else {"url": None, "credential": None}
        with self._bench.database.reading() as connection:
            return page_of([each.model_copy(update=hidden) for each in load_models(connection).values()], cursor, limit)

    def set(self, name: str, model: str, **options: Any) -> NamedModel:
        """`model` is PROVIDER:NAME. The options are url, credential, vision, retrieve_first and context_tokens."""
        rules.require_admin(self._bench.caller, "change the models")
        spec = validated(ModelSpec, {"model": model, **options})
        checked_name("model", name)
        _require_known_provider(spec)
        with self._bench.database.writing() as connection:
            if spec.credential and not connection.scalar(
                sa.select(credentials.c.name).where(credentials.c.name == spec.credential)
            ):
                raise InvalidInputError("credential: give the name of one that `sopdesk credential set` has stored.")
            connection.execute(named_models.delete().where(named_models.c.name == name))
            connection.execute(named_models.insert().values(name=name, spec=spec.model_dump()))
            audit.record(connection, self._bench.caller, "model.set", name, **spec.model_dump(exclude_defaults=True))
            return load_models(connection)[name]

    def delete(self, name: str) -> None:
        rules.require_admin(self._bench.caller, "change the models")
        with self._bench.database.writing() as connection:
            if not connection.execute(named_models.delete().where(named_models.c.name == name)).rowcount:
                raise NotFoundError(f"There is no model named {name[:80]!r}. See: sopdesk model list")
            if users := [each.name for each in agents.load(connection).values() if _uses(each, name)]:
                raise ConflictError(f"The model '{name}' is used by: {', '.join(users)}. Change them first.")
            references.cut(connection, "model", name)
            audit.record(connection, self._bench.caller, "model.delete", name)


def _uses(agent: agents.AgentRow, name: str) -> bool:
    return any(name in models_of(spec) for spec in specs_of(agent))


def _require_known_provider(spec: ModelSpec) -> None:
    from pydantic import SecretStr

    from sopdesk.llm.providers import open_language_model

    try:
        if spec.model != QUOTING:
            open_language_model(ModelChoice(spec.model, spec.url, SecretStr("not sent"), None))
    except ConfigurationError as error:
        raise InvalidInputError(f"model: {error}") from error
