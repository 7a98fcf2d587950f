"""An agent that is ready to run: its tools, its limits, its models and its collaborators."""

from dataclasses import dataclass, field

from pydantic import SecretStr

from sopdesk.agent.spec import Prompt
from sopdesk.tools.base import Tool

QUOTING = "quoting"


@dataclass(frozen=True)
class Limits:
    """Each has the name of the setting that it comes from, unless the agent has its own."""

    max_steps: int  # model turns that call tools
    max_calls_per_tool: int
    max_identical_calls: int
    max_run_tokens: int
    max_run_seconds: float
    max_output_tokens: int | None  # of one turn; None leaves it to the provider
    context_tokens: int
    tool_timeout: float


@dataclass(frozen=True)
class ModelChoice:
    name: str
    url: str | None = None
    key: SecretStr | None = None
    setting: str | None = "SOPDESK_MODEL"  # where an admin changes it; None for a named model


@dataclass(frozen=True)
class AgentDefinition:
    name: str
    tools: tuple[Tool, ...]
    limits: Limits
    models: tuple[ModelChoice, ...]  # the first, then its fallbacks
    retrieve_first: bool = False  # search for the model, and offer it no tools
    version: int | None = None
    description: str = ""
    prompt: Prompt = field(default_factory=Prompt)
    collaborators: tuple["AgentDefinition", ...] = ()
    provide_run_summary: bool = True
    missing_tools: tuple[str, ...] = ()
    asks_outside: bool = False  # some of its tools are outside agents

    def every_tool(self) -> list[Tool]:
        """Its own and its collaborators'."""
        agents = [self]
        for agent in agents:  # it grows meanwhile
            agents += [other for other in agent.collaborators if all(other is not known for known in agents)]
        return [tool for agent in agents for tool in agent.tools]
