"""What every part of the studio works with."""

from dataclasses import dataclass

from sopdesk.access.callers import Caller
from sopdesk.access.credentials import Vault
from sopdesk.settings import Settings
from sopdesk.store.database import Database
from sopdesk.tools.registry import Registry


@dataclass(frozen=True)
class Workbench:
    database: Database
    settings: Settings
    registry: Registry
    caller: Caller

    @property
    def vault(self) -> Vault:
        return Vault(self.database, self.settings)
