"""Turns an export of Nexent into one of ours, and says what could not be carried over."""

import io
import zipfile
import zlib
from typing import Any

from pydantic import BaseModel, Field

from sopdesk.access.callers import is_name
from sopdesk.agent.spec import Prompt, ToolChoice
from sopdesk.errors import InvalidInputError
from sopdesk.retrieval.results import MAX_TOP_K
from sopdesk.studio.bundles import MOST_AGENTS, Bundle, BundledAgent, BundledServer
from sopdesk.studio.generating import free_name
from sopdesk.studio.structured import MOST_MEGABYTES, read_structured
from sopdesk.tools.remote.address import Address
from sopdesk.tools.remote.servers import tool_name
from sopdesk.validation import validated

_MODES = {"hybrid": "hybrid", "accurate": "keyword", "semantic": "semantic"}
_BUILT_IN = {
    "analyze_text_file": "analyze_text_file",
    "analyze_image": "analyze_image",
    "send_email": "send_email",
    "get_email": "read_email",
    "list_directory": "list_files",
    "read_file": "read_file",
    "create_file": "write_file",
    "delete_file": "delete_file",
    "delete_item": "delete_file",
}
_BOOKKEEPING = {"agent_id", "tenant_id", "enabled", "model_id", "model_ids"}


class _Tool(BaseModel):
    name: str
    source: str | None = None
    usage: str | None = None
    params: dict[str, Any] | list[dict[str, Any]] | None = None


class _Agent(BaseModel, extra="allow"):
    name: str
    display_name: str | None = None
    description: str | None = None
    business_description: str | None = None
    author: str | None = None
    max_steps: int | None = None
    provide_run_summary: bool | None = None
    duty_prompt: str | None = None
    constraint_prompt: str | None = None
    few_shots_prompt: str | None = None
    managed_agents: list[int | str] | None = None
    model_name: str | None = None
    model_names: list[str | None] | None = None
    tools: list[_Tool] | None = None


class _Server(BaseModel):
    mcp_server_name: str
    mcp_url: str | None = None


class _Export(BaseModel):
    agent_id: int | str
    agent_info: dict[str, _Agent] = Field(max_length=MOST_AGENTS)
    mcp_info: list[_Server] | None = Field(None, max_length=100)


def out_of_zip(file: Any) -> tuple[Any, list[str]]:
    """An agent that has skills is exported as a ZIP. Returns its JSON, and notes."""
    if not (isinstance(file, bytes) and file.startswith(b"PK")) or len(file) > MOST_MEGABYTES * 2**20:
        return file, []
    try:
        with zipfile.ZipFile(io.BytesIO(file)) as archive:
            name = min((name for name in archive.namelist() if name.rpartition("/")[2] == "agent.json"), key=len)
            with archive.open(name) as content:
                return content.read(MOST_MEGABYTES * 2**20 + 1), ["The ZIP's skills were not carried over."]
    except (zipfile.BadZipFile, zlib.error, ValueError, RuntimeError, EOFError) as error:
        raise InvalidInputError("The file is a ZIP, but has no agent.json that can be read.") from error


def unwrapped(given: dict[str, Any]) -> dict[str, Any]:
    """Its API replies with {code, data}, where the data may be JSON in a string."""
    return read_structured(given["data"], "data") if given.keys() >= {"code", "data"} else given


def from_nexent(given: Any) -> tuple[Bundle, list[str]]:
    export = validated(_Export, given)
    if (root := str(export.agent_id)) not in export.agent_info:
        raise InvalidInputError(f"agent_id: agent_info has no agent {root[:80]!r}.")
    notes: list[str] = []
    names: dict[str, str] = {}
    for id_ in dict.fromkeys([root, *export.agent_info]):
        names[id_] = free_name(export.agent_info[id_].name, names.values())
        if names[id_] != export.agent_info[id_].name:
            notes.append(f"{names[id_]}: its name was {export.agent_info[id_].name[:80]!r}, which is not valid here.")
    servers = {each.mcp_server_name: made for each in export.mcp_info or () if (made := _server(each, notes))}
    bundled = [_agent(export.agent_info[id_], id_, names, servers, notes) for id_ in names]
    return Bundle(format="sopdesk-agents", format_version=1, agents=bundled, servers=list(servers.values())), notes


def _server(given: _Server, notes: list[str]) -> BundledServer | None:
    name = given.mcp_server_name
    try:
        address = validated(Address, {"url": given.mcp_url})
    except InvalidInputError:
        notes.append(f"The MCP server {name[:80]!r} has no usable mcp_url, and was left out.")
        return None
    return BundledServer(
        name=name if is_name(name) else tool_name(name, "")[:20].strip("_"), kind="mcp", address=address
    )


def _agent(
    given: _Agent, id_: str, names: dict[str, str], servers: dict[str, BundledServer], notes: list[str]
) -> BundledAgent:
    lost: list[str] = []
    for other in given.managed_agents or ():
        if str(other) not in names:
            raise InvalidInputError(f"agent_info.{id_}.managed_agents: agent_info has no agent {str(other)[:80]!r}.")
    models = list(dict.fromkeys(filter(None, [given.model_name, *(given.model_names or ())])))
    lost += [f"the further model {model}" for model in models[1:]]
    lost += [
        f"the field {name}" for name, value in (given.model_extra or {}).items() if value and name not in _BOOKKEEPING
    ]
    if given.description and given.business_description:
        lost.append("the field business_description")
    if given.max_steps and given.max_steps > 100:
        lost.append("steps past 100")
    tools: dict[str, ToolChoice] = {}
    for each in given.tools or ():
        if (made := _tool(each, servers, lost)) and tools.setdefault(made.name, made) != made:
            lost.append(f"a second {each.name[:80]} with other settings")
    parts = given.duty_prompt, given.constraint_prompt, given.few_shots_prompt
    fields = {
        "name": names[id_],
        "display_name": given.display_name or "",
        "description": given.description or (given.business_description or "")[:2000],
        "author": given.author or "",
        "model": next(iter(models), None),
        "max_steps": min(given.max_steps, 100) if given.max_steps else None,
        "prompt": {part: text or "" for part, text in zip(Prompt.model_fields, parts, strict=True)},
        "tools": list(tools.values()),
        "collaborators": [names[str(other)] for other in given.managed_agents or ()],
        "provide_run_summary": given.provide_run_summary is not False,
    }
    if lost:
        notes.append(f"{names[id_]}: not carried over: {'; '.join(lost)}.")
    if any(part and ("knowledge_base_search" in part or "```" in part or "<code>" in part) for part in parts):
        notes.append(f"{names[id_]}: its prompt has code or names Nexent's tools. Reword it for the tools here.")
    return validated(BundledAgent, fields, f"agent_info.{id_}")


def _tool(given: _Tool, servers: dict[str, BundledServer], lost: list[str]) -> ToolChoice | None:
    params = given.params or {}
    if isinstance(params, list):
        params = {str(each.get("name")): each.get("default") for each in params}
    params = {name: value for name, value in params.items() if value not in (None, "", [])}
    settings: dict[str, Any] = {}
    if given.source == "mcp":
        name = tool_name(servers[given.usage].name, given.name) if given.usage in servers else None
    elif given.name == "knowledge_base_search":
        name, settings = "search_docs", _search_settings(params)
    else:
        name = _BUILT_IN.get(given.name)
    if name is None:
        lost.append(f"the tool {given.name[:80]}")
        return None
    # Never its value, which may be a password.
    lost += [f"the setting {setting[:80]} of {given.name}" for setting in params]
    return ToolChoice(name=name, settings=settings)


def _search_settings(params: dict[str, Any]) -> dict[str, Any]:
    """Takes out of `params` what it could use."""
    settings: dict[str, Any] = {}
    if "index_names" in params:  # kept whatever they are: without them it would search everything
        bases = params.pop("index_names")
        settings["knowledge_bases"] = [str(base) for base in (bases if isinstance(bases, list) else [bases])]
    if str(params.get("top_k")).isdecimal() and 1 <= int(str(params["top_k"])[:9]) <= MAX_TOP_K:
        settings["top_k"] = int(params.pop("top_k"))
    if isinstance(params.get("rerank"), bool):
        settings["rerank"] = params.pop("rerank")
    if str(params.get("search_mode")) in _MODES:
        settings["mode"] = _MODES[params.pop("search_mode")]
    return settings
