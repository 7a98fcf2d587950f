"""What an admin writes to define an agent. Drafts and versions are stored in this form."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, field_validator, model_validator

NAME = r"[A-Za-z_][A-Za-z0-9_]{0,59}"
MOST_TOOLS, MOST_COLLABORATORS, MOST_LEVELS = 100, 20, 5

Line = Annotated[str, Field(max_length=200)]
Paragraphs = Annotated[str, Field(max_length=20_000)]


class Strict(BaseModel, frozen=True, extra="forbid"):
    pass


class Prompt(Strict, frozen=True):
    role: Paragraphs = ""
    requirements: Paragraphs = ""
    examples: Paragraphs = ""


class OwnLimits(Strict, frozen=True):
    """What is null comes from the setting of the same name."""

    max_calls_per_tool: int | None = Field(default=None, ge=1, le=1000)
    max_identical_calls: int | None = Field(default=None, ge=1, le=1000)
    max_run_tokens: int | None = Field(default=None, ge=1, le=10_000_000)
    max_run_seconds: float | None = Field(default=None, gt=0, le=86_400)
    max_output_tokens: int | None = Field(default=None, ge=16, le=1_000_000)
    tool_timeout: float | None = Field(default=None, gt=0, le=86_400)


class ToolChoice(Strict, frozen=True):
    name: Line
    settings: dict[str, Any] = {}

    @model_validator(mode="before")
    @classmethod
    def _by_name_alone(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given


class AgentSpec(Strict, frozen=True):
    display_name: Line = ""
    description: str = Field(default="", max_length=2000)  # other agents choose a collaborator by it
    author: Line = ""
    model: Line | None = None  # a named model; null: SOPDESK_MODEL
    max_steps: int | None = Field(default=None, ge=1, le=100)
    limits: OwnLimits = OwnLimits()
    prompt: Prompt = Prompt()
    tools: list[ToolChoice] = Field(
        default=[ToolChoice(name="search_docs"), ToolChoice(name="calculator")], max_length=MOST_TOOLS
    )
    collaborators: list[Line] = Field(default=[], max_length=MOST_COLLABORATORS)  # stored as ids, shown as names
    outside_collaborators: list[Line] = Field(default=[], max_length=MOST_COLLABORATORS)  # A2A agents, by name
    provide_run_summary: bool = True

    @field_validator("tools")
    @classmethod
    def _each_once(cls, tools: list[ToolChoice]) -> list[ToolChoice]:
        if len({tool.name for tool in tools}) < len(tools):
            raise ValueError("a tool is listed twice")
        return tools

    def calling(self, collaborators: list[str]) -> Self:
        return self.model_copy(update={"collaborators": list(dict.fromkeys(collaborators))})


class Pinned(BaseModel, frozen=True):
    """An agent as it was when a run began. The run goes on with this, whatever is published while it waits."""

    id: str
    name: str
    version: int | None  # null: the draft
    spec: AgentSpec
