"""Has a model draft an agent's names and prompt, for a person to edit."""

import json
import re
from collections.abc import Collection

from pydantic import BaseModel, Field

from sopdesk.access import rules
from sopdesk.agent.spec import NAME, Prompt
from sopdesk.errors import InvalidInputError, ModelError, SopdeskError
from sopdesk.llm import models
from sopdesk.llm.choice import QUOTING, ModelChoice
from sopdesk.store import agents
from sopdesk.studio.checks import taken_names
from sopdesk.studio.workbench import Workbench
from sopdesk.threads import run_sync

_DRAFTING = """\
Draft an assistant for a company's employees from the description below. It can search the company's documents, and \
already has rules on citing them. State no policy and no figure of your own. Write in the language and script of the \
description. Reply with one JSON object and nothing else. Its values are strings:
"name": in English, of lower-case letters and underscores
"display_name": a few words
"description": one sentence on which questions it takes
"role": who it is and what it does
"requirements": the rules that it keeps, one a line
"examples": two questions, each with how it should go about the answer

Description: """
_RENAMING = (
    "Suggest another name for this assistant, of lower-case English letters and underscores. Reply with it alone.\n"
)


class Generated(BaseModel, frozen=True):
    """The arguments of `create`."""

    name: str
    display_name: str = Field(max_length=200)
    description: str = Field(max_length=2000)
    prompt: Prompt


def generate(bench: Workbench, description: str, model: str | None) -> Generated:
    rules.require_editor(bench.caller, "draft an agent")
    if not 0 < len(description.strip()) <= 4000:
        raise InvalidInputError("Describe the agent in 1 to 4,000 characters.")
    with bench.database.reading() as connection:
        named, taken = models.load_models(connection), taken_names(agents.load(connection))
    if model is not None and model not in named:
        raise InvalidInputError(
            f"model: there is none named {model[:80]!r}. Choose from: {', '.join(named) or 'none yet'}."
        )
    choice = _configured(bench) if model is None else models.choice_of(named[model], bench.vault)
    if choice.name == QUOTING:
        raise InvalidInputError(
            "Drafting an agent needs a language model. Set SOPDESK_MODEL, or name one with --model."
        )
    reply = _ask(
        bench, choice, _DRAFTING + json.dumps(description.encode(errors="replace").decode(), ensure_ascii=False)
    )
    try:
        said = json.loads(reply[reply.index("{") : reply.rindex("}") + 1], strict=False)
        said = {name: "\n".join(map(str, text)) if isinstance(text, list) else str(text) for name, text in said.items()}
        prompt = Prompt(role=said["role"], requirements=said.get("requirements", ""), examples=said.get("examples", ""))
        return Generated(
            name=free_name(said["name"], taken),
            display_name=said["display_name"],
            description=said["description"],
            prompt=prompt,
        )
    except (ValueError, KeyError, RecursionError):
        raise ModelError(f"{choice.name} did not reply with the JSON that it was asked for. Try again.") from None


def suggested_name(bench: Workbench, name: str, description: str) -> str | None:
    """None without a model, or if it fails."""
    try:
        if (choice := _configured(bench)).name == QUOTING:
            return None
        said = _ask(bench, choice, _RENAMING + json.dumps({"name": name, "description": description})).strip(" \n`\"'.")
    except SopdeskError:
        return None
    return said if re.fullmatch(NAME, said) else None


def free_name(wanted: str, taken: Collection[str]) -> str:
    stem = wanted if re.fullmatch(NAME, wanted) else re.sub(r"\W+", "_", wanted, flags=re.ASCII).strip("_")[:50]
    stem = f"agent_{stem}".rstrip("_") if not stem or stem[0].isdigit() else stem
    return next(name for name in (stem, *(f"{stem[:54]}_{n}" for n in range(2, len(taken) + 3))) if name not in taken)


def _configured(bench: Workbench) -> ModelChoice:
    return models.with_key(models.configured(bench.settings)[0], bench.vault)


def _ask(bench: Workbench, choice: ModelChoice, text: str) -> str:
    from sopdesk.llm.one_turn import reply_of

    return run_sync(reply_of(choice, text, bench.settings.model_timeout)).rpartition("</think>")[2]
