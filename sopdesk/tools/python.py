"""Tools that are typed Python functions."""

import asyncio
import importlib
import importlib.metadata
import importlib.util
import inspect
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, get_type_hints, overload

from pydantic import ConfigDict, Field, create_model

from sopdesk.access.callers import Caller
from sopdesk.errors import InvalidInputError
from sopdesk.tools.base import Offer, Tool, always
from sopdesk.tools.context import ToolContext
from sopdesk.validation import validated

Function = TypeVar("Function", bound=Callable[..., Any])

ENTRY_POINTS = "sopdesk.tools"
_MARK = "__sopdesk_tool__"


@overload
def tool(function: Function, /) -> Function: ...
@overload
def tool(
    *, name: str | None = None, side_effects: bool = False, needs: Sequence[str] = ()
) -> Callable[[Function], Function]: ...
def tool(
    function: Function | None = None,
    /,
    *,
    name: str | None = None,
    side_effects: bool = False,
    needs: Sequence[str] = (),
) -> Any:
    """Offer a function to agents. Its docstring tells the model what it does, and its type hints are its schema.

    With `side_effects` the user must approve each call. `needs` names the environment variables that must be set.
    A parameter of the type `Caller` gets the user who asked, and is hidden from the model.
    """
    if function is None:
        return partial(tool, name=name, side_effects=side_effects, needs=needs)
    made = _tool_from(function, name or function.__name__, side_effects)
    setattr(function, _MARK, (made, (needs,) if isinstance(needs, str) else tuple(needs)))
    return function


def _tool_from(function: Callable[..., Any], name: str, side_effects: bool) -> Tool:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,63}", name) or "__" in name:
        raise InvalidInputError(f"A tool's name has up to 64 ASCII letters, digits and single underscores: {name!r}.")
    if not (description := inspect.getdoc(function)):
        raise InvalidInputError(f"The tool {name} needs a docstring, which tells the model what it does.")
    hints = get_type_hints(function, include_extras=True)
    fields: dict[str, Any] = {}
    for parameter in inspect.signature(function).parameters.values():
        if parameter.name not in hints or parameter.kind not in (
            parameter.POSITIONAL_OR_KEYWORD,
            parameter.KEYWORD_ONLY,
        ):
            raise InvalidInputError(f"The tool {name} needs a name and a type for its parameter {parameter}.")
        if hints[parameter.name] is not Caller:
            default = ... if parameter.default is parameter.empty else parameter.default
            # Under an alias, since a parameter may be called `schema` or `json`.
            fields[f"given_{parameter.name}"] = (hints[parameter.name], Field(default, alias=parameter.name))
    model = create_model(name, __config__=ConfigDict(extra="forbid"), **fields)
    callers = [parameter for parameter, hint in hints.items() if hint is Caller and parameter != "return"]

    def check(arguments: dict[str, Any]) -> dict[str, Any]:
        return {field.removeprefix("given_"): value for field, value in validated(model, arguments)}

    async def call(arguments: dict[str, Any], context: ToolContext) -> Any:
        given = check(arguments) | dict.fromkeys(callers, context.caller)
        if inspect.iscoroutinefunction(function):
            return await function(**given)
        return await asyncio.to_thread(function, **given)

    return Tool(name, description, model.model_json_schema(), call, has_side_effects=side_effects, check=check)


def offer_of(function: object, group: str) -> Offer:
    if isinstance(function, Tool):
        return Offer("python", group, always(function))
    if not hasattr(function, _MARK):
        raise InvalidInputError(f"{function!r:.80} is not marked with @tool.")
    made, needs = getattr(function, _MARK)
    return Offer("python", group, always(made), missing=[name for name in needs if not os.environ.get(name)])


def discover(modules: Sequence[str]) -> Iterator[tuple[str, list[Offer] | str]]:
    """Each group with its tools, or with why it did not load. A broken one must not take the others with it."""
    importlib.invalidate_caches()
    loaders = {each.name: each.load for each in importlib.metadata.entry_points(group=ENTRY_POINTS)}
    loaders |= {name: partial(_load_module, name) for name in modules}
    for source, load in loaders.items():
        group = Path(source).stem if source.endswith(".py") else source
        try:
            loaded = load()
            marked = [
                each for each in (loaded, *vars(loaded).values()) if inspect.isroutine(each) and hasattr(each, _MARK)
            ]
            yield (
                group,
                [offer_of(each, group) for each in dict.fromkeys(marked)] or "It has no function marked with @tool.",
            )
        except (Exception, SystemExit) as error:
            yield group, f"It did not load: {type(error).__name__}: {str(error)[:300]}"


def _load_module(name: str) -> object:
    if not name.endswith(".py"):
        return importlib.import_module(name)
    spec = importlib.util.spec_from_file_location(f"sopdesk_tools_{Path(name).stem}", Path(name).expanduser())
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
