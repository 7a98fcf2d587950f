"""`sopdesk agent`: creating and editing agents."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from sopdesk.cli.agent_versions import show_endpoint
from sopdesk.cli.confirming import confirmed
from sopdesk.cli.options import Access, AgentName, Groups, Json, Yes, open_desk, pairs
from sopdesk.cli.output import note, say, say_json, say_list

if TYPE_CHECKING:
    from sopdesk.desk import Desk
    from sopdesk.studio.views import Agent

app = typer.Typer(help="Build, publish, export and import agents.")


def _text(help_text: str, metavar: str = "TEXT") -> Any:
    return typer.Option(metavar=metavar, help=help_text)


def _many(flag: str, metavar: str, help_text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=f"{help_text}; repeatable.")


@app.command("list")
def list_all(as_json: Json = False) -> None:
    """List the agents."""
    with open_desk() as desk:
        say_list(
            lambda cursor: desk.agents.list(cursor=cursor),
            as_json,
            ["NAME", "DISPLAY NAME", "PUBLISHED", "ACCESS", "GROUPS"],
            lambda a: [
                f"{a.id} (clashes: {a.name})" if a.name_clash else a.name,
                a.display_name,
                a.published_version,
                a.access,
                ", ".join(a.groups),
            ],
        )


@app.command("edit", help="Change an agent's draft, name or access. What is left out stays.")
@app.command("create", help="Create a private draft. Without --tool it gets search_docs and calculator.")
def save(
    context: typer.Context,
    agent: AgentName,
    file: Annotated[Path | None, _text("JSON or YAML with a draft's fields. Flags win over it.", "FILE")] = None,
    name: Annotated[str | None, _text("With edit: a new name.", "NAME")] = None,
    display_name: Annotated[str | None, _text("What people see.")] = None,
    description: Annotated[str | None, _text("Which questions it takes. Other agents choose it by this.")] = None,
    author: Annotated[str | None, _text("Who wrote it.")] = None,
    role: Annotated[str | None, _text("Its prompt: who it is.")] = None,
    requirements: Annotated[str | None, _text("Its prompt: the rules that it keeps.")] = None,
    examples: Annotated[str | None, _text("Its prompt: examples.")] = None,
    model: Annotated[str | None, _text("From `model list`. '' goes back to SOPDESK_MODEL.", "NAME")] = None,
    max_steps: Annotated[int | None, _text("Model turns that may call tools.", "N")] = None,
    tools: Annotated[list[str] | None, _many("--tool", "NAME", "Add a tool")] = None,
    collaborators: Annotated[
        list[str] | None, _many("--collaborator", "AGENT", "Add a published or outside agent")
    ] = None,
    peers: Annotated[
        list[str] | None, _many("--peer", "NAME", "Add an outside agent, though ours has its name")
    ] = None,
    removed: Annotated[list[str] | None, _many("--remove", "NAME", "Take out a tool or collaborator")] = None,
    kbs: Annotated[list[str] | None, _many("--kb", "NAME", "The knowledge bases that it searches")] = None,
    settings: Annotated[list[str] | None, _many("--set", "TOOL.SETTING=VALUE", "Such as search_docs.top_k=3")] = None,
    run_summary: Annotated[bool | None, typer.Option(help="Tell a calling agent its steps too.")] = None,
    access: Access = None,
    groups: Groups = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    from sopdesk.agent.spec import AgentSpec, Prompt
    from sopdesk.studio.structured import read_structured
    from sopdesk.validation import validated

    is_new = context.info_name == "create"
    if is_new and name:
        raise typer.BadParameter("--name is for `agent edit`. Did you mean --display-name?")
    fields = read_structured(file.read_bytes(), str(file)) if file else {}
    fields = fields["draft"] if isinstance(fields.get("draft"), dict) else fields  # as `show --json` prints it
    fields.pop("name", None)
    sharing = {"access": access or fields.pop("access", None), "groups": groups or fields.pop("groups", None)}
    from_file = validated(AgentSpec, {key: value for key, value in fields.items() if key not in sharing})
    flags = {"display_name": display_name, "description": description, "author": author, "max_steps": max_steps}
    fields = from_file.model_dump(exclude_unset=True) | _present(flags | {"provide_run_summary": run_summary})
    if prompt := _present(dict(zip(Prompt.model_fields, (role, requirements, examples), strict=True))):
        fields["prompt"] = fields.get("prompt", {}) | prompt
    if model is not None:
        fields["model"] = model or None
    own = pairs(settings, "--set") | ({"search_docs.knowledge_bases": kbs} if kbs else {})
    with open_desk() as desk:
        if tools or collaborators or peers or removed or own:
            start = _draft(desk, agent) if not is_new else AgentSpec(tools=[]) if tools else AgentSpec()
            draft, outside = start.model_dump() | fields, _outside(desk, collaborators or [])
            draft["outside_collaborators"] = [
                *dict.fromkeys([*draft["outside_collaborators"], *outside, *(peers or ())])
            ]
            inside = [each for each in collaborators or () if each not in outside]
            fields |= _with_changes(draft, tools or [], inside, removed or [], own)
        if is_new:
            sharing["access"] = sharing["access"] or ("group-read" if sharing["groups"] else "private")
            saved = confirmed(lambda: desk.agents.create(agent, **_present(sharing), **fields), yes)
        else:
            saved = confirmed(lambda: desk.agents.update(agent, name=name, **_present(sharing), **fields), yes)
    show_agent(saved, as_json)


@app.command()
def show(agent: AgentName, as_json: Json = False) -> None:
    """Print an agent's draft."""
    with open_desk() as desk:
        show_agent(found := desk.agents.get(agent), as_json)
        if found.a2a and not as_json:
            show_endpoint(desk.agents.endpoint(agent))


@app.command()
def copy(agent: AgentName, new: Annotated[str, typer.Argument(metavar="NEW")], as_json: Json = False) -> None:
    """Copy an agent's draft to a new private agent."""
    with open_desk() as desk:
        show_agent(desk.agents.copy(agent, new), as_json)


@app.command()
def delete(agent: AgentName, yes: Yes = False, as_json: Json = False) -> None:
    """Delete an agent with all its versions."""
    with open_desk() as desk:
        confirmed(lambda: desk.agents.delete(agent), yes)
    say(json.dumps({"deleted": True}) if as_json else f"Deleted '{agent}'.")


@app.command()
def generate(
    description: str,
    model: Annotated[str | None, _text("From `model list`. Default: SOPDESK_MODEL.", "NAME")] = None,
    save_it: Annotated[bool, typer.Option("--save", help="Create it as a private draft.")] = False,
    as_json: Json = False,
) -> None:
    """Have a model draft the names and the prompt from a plain description."""
    with open_desk() as desk:
        drafted = desk.agents.generate(description, model=model)
        if save_it:
            return show_agent(desk.agents.create(**drafted.model_dump()), as_json)
    note(f"Save and edit this, then run: sopdesk agent create {drafted.name} --file FILE")
    return say_json(drafted)


@app.command("import")
def import_file(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    on_clash: Annotated[Literal["refuse", "keep", "rename"], typer.Option(help="If a name is taken.")] = "refuse",
    as_json: Json = False,
) -> None:
    """Import an export of sopdesk or Nexent, as private agents."""
    with open_desk() as desk:
        report = desk.agents.import_file(file.read_bytes(), on_clash=on_clash)
    if as_json:
        return say_json(report)
    for agent in report.agents:
        say(f"Imported {agent.name_in_file}" + ("." if agent.name == agent.name_in_file else f" as {agent.name}."))
    for line in report.notes:
        note(line)
    return None


def show_agent(agent: "Agent", as_json: bool) -> None:
    if as_json or agent.draft is None:
        return say_json(agent)
    draft = agent.draft
    shown = {
        **agent.model_dump(include={"name", "display_name", "description", "author", "published_version"}),
        "access": " ".join([agent.access, ", ".join(agent.groups)]).strip(),
        "model": draft.model,
        "max_steps": draft.max_steps,
        **draft.limits.model_dump(),
        "tools": ", ".join(
            f"{t.name} {json.dumps(t.settings, ensure_ascii=False)}".removesuffix(" {}") for t in draft.tools
        ),
        "collaborators": ", ".join(
            [*draft.collaborators, *(f"{name} (outside)" for name in draft.outside_collaborators)]
        ),
        **dict(draft.prompt),
    }
    for field, value in shown.items():
        if value:
            say(f"{field.replace('_', ' ') + ':':19}{value}".replace("\n", "\n" + " " * 19))
    for problem in agent.problems:
        note(f"Warning: {problem}")
    if agent.has_unpublished_changes:
        note(f"To try the draft: sopdesk ask QUESTION --agent {agent.name} --draft. Then: sopdesk agent publish")
    return None


def _draft(desk: "Desk", agent: str) -> Any:
    return desk.agents.get(agent).draft


def _outside(desk: "Desk", names: list[str]) -> list[str]:
    """Those that name an outside agent, and none of ours."""
    from sopdesk.store.paging import every_item

    ours = {each.name for each in every_item(lambda cursor: desk.agents.list(cursor=cursor))}
    if not (others := [name for name in names if name not in ours]):
        return []
    peers = {each.name for each in every_item(lambda cursor: desk.peers.list(cursor=cursor))}
    return [name for name in others if name in peers]


def _present(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _with_changes(
    draft: dict[str, Any], tools: list[str], collaborators: list[str], removed: list[str], settings: dict[str, Any]
) -> dict[str, Any]:
    chosen = {name: dict[str, Any]() for name in tools} | {
        tool["name"]: tool.get("settings", {}) for tool in draft["tools"]
    }
    others = [*draft["collaborators"], *collaborators]
    for name in (name for name in removed if name not in (*chosen, *others, *draft["outside_collaborators"])):
        raise typer.BadParameter(f"The agent has no tool or collaborator {name!r}.")
    for path, value in settings.items():
        tool, _, setting = path.partition(".")
        if tool not in chosen or not setting:
            raise typer.BadParameter(
                f"{path!r} is not TOOL.SETTING for a tool of this agent. Is --tool {tool} missing?"
            )
        chosen[tool][setting] = value.split(",") if setting == "knowledge_bases" and isinstance(value, str) else value
    return {
        "tools": [{"name": name, "settings": own} for name, own in chosen.items() if name not in removed],
        "collaborators": [name for name in others if name not in removed],
        "outside_collaborators": [name for name in draft["outside_collaborators"] if name not in removed],
    }
