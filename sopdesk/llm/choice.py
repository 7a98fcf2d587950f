"""Which model to use, and where it is."""

from dataclasses import dataclass

from pydantic import SecretStr

QUOTING = "quoting"  # stands for no language model at all


@dataclass(frozen=True)
class ModelChoice:
    name: str
    url: str | None = None
    key: SecretStr | None = None
    setting: str | None = "SOPDESK_MODEL"  # where an admin changes it; None for a named model
