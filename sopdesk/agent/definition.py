"""What an agent is: its tools, its limits and its models."""

from dataclasses import dataclass, fields

from pydantic import SecretStr

from sopdesk.access.credentials import Vault
from sopdesk.agent.tools.base import Tool
from sopdesk.agent.tools.calculator import CALCULATOR
from sopdesk.agent.tools.search_docs import search_docs
from sopdesk.agent.tools.send_email import send_email
from sopdesk.retrieval.search import Searcher
from sopdesk.settings import Settings

DEFAULT_AGENT = "default"
QUOTING = "quoting"


@dataclass(frozen=True)
class Limits:
    """Each has the name of the setting that the default agent takes it from."""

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
    setting: str = "SOPDESK_MODEL"  # where an admin changes it


@dataclass(frozen=True)
class AgentDefinition:
    name: str
    tools: tuple[Tool, ...]
    limits: Limits
    models: tuple[ModelChoice, ...]  # the first, then its fallbacks
    retrieve_first: bool = False  # search for the model, and offer it no tools

    @property
    def quotes(self) -> bool:
        return self.models[0].name == QUOTING


def default_agent(settings: Settings, searcher: Searcher, vault: Vault) -> AgentDefinition:
    tools = [search_docs(searcher), CALCULATOR]
    if settings.smtp_host and settings.email_from and settings.email_domains:
        tools.append(send_email(settings, vault))
    models = [ModelChoice(settings.model or QUOTING, settings.model_url, settings.model_key)]
    if settings.model and settings.fallback_model:
        url, key = settings.fallback_model_url, settings.fallback_model_key
        models.append(ModelChoice(settings.fallback_model, url, key, "SOPDESK_FALLBACK_MODEL"))
    limits = Limits(**{limit.name: getattr(settings, limit.name) for limit in fields(Limits)})
    retrieve_first = settings.retrieve_first and models[0].name != QUOTING
    return AgentDefinition(DEFAULT_AGENT, tuple(tools), limits, tuple(models), retrieve_first)
