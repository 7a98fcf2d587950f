"""Takes in a file of agents, all or nothing. It reaches no server and starts no program."""

import shlex
from typing import Any, Literal, get_args

import sqlalchemy as sa
from pydantic import BaseModel

from sopdesk.access import audit, rules
from sopdesk.agent.spec import AgentSpec, ToolChoice
from sopdesk.errors import ConflictError, InvalidInputError
from sopdesk.llm.models import load_models
from sopdesk.store import agents
from sopdesk.store.database import new_id
from sopdesk.studio import checks, nexent
from sopdesk.studio.bundles import Bundle, BundledAgent, BundledServer
from sopdesk.studio.generating import free_name, suggested_name
from sopdesk.studio.servers import store_server
from sopdesk.studio.structured import read_structured
from sopdesk.studio.workbench import Workbench
from sopdesk.tools.remote.servers import load_servers, prefix_of
from sopdesk.validation import validated

OnClash = Literal["refuse", "keep", "rename"]


class Imported(BaseModel, frozen=True):
    id: str
    name: str
    name_in_file: str
    name_clash: bool


class ImportReport(BaseModel, frozen=True):
    agents: list[Imported]  # the exported one first
    servers: list[str]  # new ones, which an admin has to enable
    notes: list[str]


def import_agents(bench: Workbench, file: Any, on_clash: OnClash) -> ImportReport:
    rules.require_editor(bench.caller, "import agents")
    if on_clash not in get_args(OnClash):
        raise InvalidInputError(f"on_clash is refuse, keep or rename, not {on_clash!r:.40}.")
    bundle, notes = _read(file)
    with bench.database.reading() as connection:
        taken = checks.taken_names(agents.load(connection))
    clashing = [each for each in bundle.agents if each.name in taken and on_clash == "rename"]
    suggestions = {each.name: suggested_name(bench, each.name, each.description) for each in clashing}

    with bench.database.writing() as connection:
        imported = _named(bundle, checks.taken_names(agents.load(connection)), on_clash, suggestions)
        ids = {each.name_in_file: each.id for each in imported}
        new_servers = [server.name for server in bundle.servers if _add_server(bench, connection, server, notes)]
        for number, (given, agent) in enumerate(zip(bundle.agents, imported, strict=True)):
            spec = _spec(bench, connection, given, f"agents.{number}", notes).calling(
                [ids[name] for name in given.collaborators]
            )
            draft = spec.model_dump(mode="json")
            agents.insert(
                connection, **agent.model_dump(exclude={"name_in_file"}), owner=bench.caller.name, draft=draft
            )
            # Published, as collaborators must be. It is private, so nobody else reaches it yet.
            agents.publish(connection, agent.id, draft, "Imported", bench.caller.shown_name)
            audit.record(connection, bench.caller, "agent.import", agent.name)
        stored, offers = agents.load(connection), bench.registry.offers(connection)
        checks.require_no_cycle(bench, stored)
        awaited = [prefix_of(name) for name in new_servers]
        for agent in imported:
            found = checks.problems(bench, connection, stored, stored[agent.id], offers)
            notes += [f"{agent.name}: {each}" for each in found if not any(prefix in each for prefix in awaited)]
    return ImportReport(agents=imported, servers=new_servers, notes=notes)


def _read(file: Any) -> tuple[Bundle, list[str]]:
    content, notes = nexent.out_of_zip(file)
    given = nexent.unwrapped(read_structured(content, "The file"))
    if "agent_info" in given:
        bundle, lost = nexent.from_nexent(given)
        return bundle, [*lost, *notes]
    if isinstance(given.get("format_version"), int) and given["format_version"] > 1:
        raise InvalidInputError("format_version: a newer sopdesk wrote this file. Upgrade sopdesk to import it.")
    bundle = validated(Bundle, given)
    names = [each.name for each in bundle.agents]
    for number, agent in enumerate(bundle.agents):
        if agent.name in names[:number]:
            raise InvalidInputError(f"agents.{number}.name: '{agent.name}' is in the file twice.")
    for number, agent in enumerate(bundle.agents):
        if missing := [name for name in agent.collaborators if name not in names]:
            raise InvalidInputError(f"agents.{number}.collaborators: the file has no agent {missing[0]!r}.")
    return bundle, []


def _named(bundle: Bundle, taken: set[str], on_clash: OnClash, suggestions: dict[str, str | None]) -> list[Imported]:
    if on_clash == "refuse" and (clashes := [each.name for each in bundle.agents if each.name in taken]):
        raise ConflictError(
            f"These names are taken: {', '.join(clashes)}. Choose on_clash: rename gives them new names, "
            "and keep leaves them unusable until you rename them."
        )
    in_use, imported = taken | {each.name for each in bundle.agents}, []
    for agent in bundle.agents:
        name = agent.name
        if name in taken and on_clash == "rename":
            in_use.add(name := free_name(suggestions.get(name) or name, in_use))
        imported.append(Imported(id=new_id(), name=name, name_in_file=agent.name, name_clash=name in taken))
    return imported


def _add_server(bench: Workbench, connection: sa.Connection, given: BundledServer, notes: list[str]) -> bool:
    """One that is here already is never changed by a file."""
    if present := load_servers(connection).get(given.name):
        ours, theirs = present.address, given.address
        is_same = (present.kind, ours.url, ours.command) == (given.kind, theirs.without_secrets().url, theirs.command)
        elsewhere = "" if is_same or not bench.caller.is_admin else " The file gives it another address."
        notes.append(f"The tool server '{given.name}' that is already here is used.{elsewhere}")
        return False
    rules.require_admin(bench.caller, f"import a file that adds a tool server, such as {given.name[:80]!r}")
    # A file can neither spend a stored credential nor waive an approval. Only an admin can.
    marked = " ".join(f"--read-only {shlex.quote(name)}" for name in given.read_only)
    given = given.model_copy(update={"address": given.address.without_references(), "read_only": []})
    try:
        store_server(bench, connection, given, enabled=False, tools=[])
    except InvalidInputError as error:
        raise InvalidInputError(f"servers: {error}") from error
    blanks = ", ".join(given.address.blanks())
    what, command = ("outside agent", "sopdesk peer") if given.kind == "a2a" else ("tool server", "sopdesk tool")
    notes.append(
        f"The {what} '{given.name}' is off. Check it with `{command} show`, then run `{command} enable`"
        + (f", giving the secrets that the file lacks: {blanks}." if blanks else ".")
    )
    if marked:
        notes.append(f"To spare users the approvals, as where '{given.name}' came from, add: {marked}")
    return True


def _spec(bench: Workbench, connection: sa.Connection, given: BundledAgent, field: str, notes: list[str]) -> AgentSpec:
    offers, models = bench.registry.offers(connection), load_models(connection)
    tools = []
    for number, tool in enumerate(given.tools):
        settings = dict(tool.settings)
        if tool.name in offers:
            validated(offers[tool.name].settings, settings, f"{field}.tools.{number}.settings")
        elif settings:
            raise InvalidInputError(f"{field}.tools.{number}.settings: {tool.name} takes none.")
        if settings.get("model") and settings["model"] not in models:
            notes.append(
                f"{given.name}: there is no model named {settings.pop('model')[:80]!r}, so {tool.name} uses OCR."
            )
        tools.append(ToolChoice(name=tool.name, settings=settings))
    model = given.model if given.model in models else None
    if model != given.model:
        notes.append(f"{given.name}: there is no model named {given.model!r}, so it uses the default model.")
    return AgentSpec.model_validate(
        {name: value for name, value in given if name != "name"} | {"tools": tools, "model": model}
    )
