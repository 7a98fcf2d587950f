"""Outside agents, which are reached over A2A. Admins manage them, and editors give them to agents."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from a2a.types import AgentCard

from sopdesk.access import rules
from sopdesk.checkup import Check
from sopdesk.errors import ConfigurationError, ConflictError, InvalidInputError, ToolError
from sopdesk.retrieval.results import checked_question
from sopdesk.store.paging import DEFAULT_LIMIT, Page, page_of
from sopdesk.studio.bundles import BundledServer
from sopdesk.studio.peer_views import Peer, PeerSummary, ScanReport, Skill
from sopdesk.studio.scanning import local_name, scan
from sopdesk.studio.servers import Servers, add_servers
from sopdesk.studio.workbench import Workbench
from sopdesk.threads import run_sync
from sopdesk.tools.remote import a2a, cards
from sopdesk.tools.remote.address import Address, Binding, Registry
from sopdesk.tools.remote.peer_http import origin_of
from sopdesk.tools.remote.peer_replies import PeerReply
from sopdesk.tools.remote.servers import Server, document_of, load_servers
from sopdesk.validation import validated


@dataclass(frozen=True)
class Peers:
    _bench: Workbench

    def list(self, *, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[PeerSummary]:
        caller = self._bench.caller
        rules.require_editor(caller, "list outside agents")
        with self._bench.database.reading() as connection:
            servers = [each for each in load_servers(connection).values() if each.kind == "a2a"]
        seen = [each for each in servers if caller.may_use(each.groups or None)]
        page = page_of(seen, cursor, limit)
        return Page(items=[PeerSummary(**dict(self._shown(each))) for each in page.items], next_cursor=page.next_cursor)

    def get(self, name: str) -> Peer:
        return self._shown(self._servers.get(name))

    def add(
        self,
        card_url: str,
        *,
        name: str | None = None,
        headers: Mapping[str, str] | None = None,
        credential_host: str | None = None,
        binding: Binding | None = None,
        groups: Sequence[str] = (),
        replace: bool = False,
    ) -> Peer:
        """`card_url` may be the agent's own address. `headers` go to its host alone, or to `credential_host`."""
        rules.require_admin(self._bench.caller, "add an outside agent")
        given = {"document_url": card_url, "headers": headers or {}, "binding": binding}
        address = validated(Address, {**given, "url": _host(credential_host or card_url)})
        if name is None:
            try:
                fetching = cards.fetch_card(address.resolved(self._bench.vault))
                name = local_name(cards.read_card(self._bench.registry.gateway.submit(fetching).result()).name)
            except ToolError as error:
                raise InvalidInputError(str(error)) from error
        new = BundledServer(name=name, kind="a2a", address=address, groups=[*groups])
        return self._shown(add_servers(self._bench, [new], replace).items[0])

    def scan(self, address: str, *, groups: Sequence[str] = (), **registry: Any) -> ScanReport:
        """Add or refresh the agents in Nacos. `registry` is `namespace`, `group`, `user`, `password` and `name`."""
        rules.require_admin(self._bench.caller, "scan Nacos")
        return scan(self._bench, validated(Registry, {"address": address, **registry}), groups)

    def update(
        self,
        name: str,
        *,
        enabled: bool | None = None,
        groups: Sequence[str] | None = None,
        binding: Binding | None = None,
        headers: Mapping[str, str] | None = None,
        credential_host: str | None = None,
        card_url: str | None = None,
    ) -> Peer:
        """What is left out stays."""
        before = self._servers.get(name).whole_address(self._bench.vault)
        host = credential_host and _host(credential_host)
        if host and host != before.url and (kept := before.headers.keys() - (headers or {}).keys()):
            raise InvalidInputError(f"The header {min(kept)} was set for {before.url}. Give it again for the new host.")
        if headers and card_url and not host and _host(card_url) != before.url:
            raise InvalidInputError("With a card on another host, say which host the headers are for: credential_host.")
        given = {"binding": binding, "headers": headers, "url": host, "document_url": card_url}
        address: dict[str, Any] = {part: value for part, value in given.items() if value}
        address |= {"nacos": None} if card_url else {}
        return self._shown(self._servers.update(name, enabled=enabled, groups=groups, **address))

    def refresh(self, name: str) -> Peer:
        """Read its card again. If that fails the old one stays, and `problem` says why."""
        return self._shown(self._servers.refresh(name))

    def delete(self, name: str) -> None:
        self._servers.delete(name)

    def test(self, name: str) -> Check:
        """Read its card again, and greet it."""
        try:
            if error := self._servers.refresh(name).error:
                raise ToolError(error)
            reply = self.chat(name, "Hello")
        except ToolError as error:
            return Check(name=name, ok=False, message=str(error))
        is_well = reply.state in ("completed", "input_required")
        return Check(name=name, ok=is_well, message=f"{reply.state}: {reply.text[:300]}")

    def chat(self, name: str, message: str, *, context_id: str | None = None, task_id: str | None = None) -> PeerReply:
        return run_sync(self.achat(name, message, context_id=context_id, task_id=task_id))

    async def achat(
        self, name: str, message: str, *, context_id: str | None = None, task_id: str | None = None
    ) -> PeerReply:
        server, address, card = await asyncio.to_thread(self._reachable, name)
        text, seconds = checked_question(message, "message"), self._bench.settings.tool_timeout
        try:
            async with self._bench.registry.gateway.noting_faults(server), asyncio.timeout(seconds):
                return await a2a.send(address, card, text, context_id=context_id, task_id=task_id, can_reply=True)
        except TimeoutError:
            raise ToolError(f"The outside agent gave no answer within SOPDESK_TOOL_TIMEOUT, {seconds:g} s.") from None

    @property
    def _servers(self) -> Servers:
        return Servers(self._bench, ("a2a",))

    def _reachable(self, name: str) -> tuple[Server, Address, dict[str, Any]]:
        server, vault = self._servers.get(name), self._bench.vault
        if not server.enabled:
            raise ConflictError(f"'{name}' is off. Run: sopdesk peer enable {name}")
        return server, server.whole_address(vault).resolved(vault), self._document(name)

    def _document(self, name: str) -> dict[str, Any]:
        with self._bench.database.reading() as connection:
            return document_of(connection, name) or {}

    def _shown(self, server: Server) -> Peer:
        address, problem = server.address, server.error
        card, interface, host = AgentCard(), None, str(address.url)
        with suppress(ConfigurationError):  # a long host name is masked, as if it were a secret
            host = str(server.whole_address(self._bench.vault).url)
        try:
            card = cards.read_card(self._document(server.name))
            interface = cards.interface_of(card, address.binding)
        except ToolError as error:  # an imported card was never checked
            problem = problem or str(error)
        if interface and address.headers and (called := origin_of(interface.url)) != host:
            problem = problem or f"Its card names {called}, which does not get the headers set for {host}."
        return Peer(
            **server.model_dump(include={"name", "enabled", "groups"}),
            display_name=card.name[:200],
            description=card.description[:2000],
            version=card.version[:200],
            skills=[Skill(name=each.name[:200], description=each.description[:2000]) for each in card.skills[:100]],
            bindings=cards.bindings_of(card),
            binding=interface.protocol_binding if interface else None,  # type: ignore[arg-type]
            url=interface.url if interface else None,
            protocol_version=interface.protocol_version if interface else None,
            card_url=address.document_url,
            nacos=address.nacos,
            headers=[*address.headers],
            credential_host=host,
            problem=problem,
            is_failing=server.error is not None,
        )


def _host(url: str) -> str:
    try:
        return origin_of(str(validated(Address, {"url": url}).url))
    except Exception as error:
        raise InvalidInputError("An address must start with http:// or https:// and name a host.") from error
