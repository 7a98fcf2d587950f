"""All that can be done with agents, in one place."""

from typing import Any

from sopdesk.agent.assembly import Version
from sopdesk.studio import bundles, generating, importing
from sopdesk.studio.editing import Editing
from sopdesk.studio.published import PublishedAgents
from sopdesk.studio.versions import Versioning


class Agents(Editing, Versioning, PublishedAgents):
    def generate(self, description: str, *, model: str | None = None) -> generating.Generated:
        """Names and a prompt from a plain description. Nothing is saved."""
        return generating.generate(self._bench, description, model)

    def export(self, agent: str, version: Version = None) -> bundles.Bundle:
        """The published version, or else the draft, with its collaborators and servers and without secrets."""
        return bundles.export(self._bench, agent, version)

    def import_file(
        self, file: bytes | str | dict[str, Any], *, on_clash: importing.OnClash = "refuse"
    ) -> importing.ImportReport:
        """`file` is the content of an export of sopdesk or Nexent."""
        return importing.import_agents(self._bench, file, on_clash)
