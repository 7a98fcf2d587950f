"""Takes in the agents of a Nacos registry. A bad one is reported, and the rest still go in."""

import re
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from sopdesk.access.callers import checked_groups
from sopdesk.errors import InvalidInputError, ToolError
from sopdesk.studio.bundles import BundledServer
from sopdesk.studio.peer_views import Scanned, ScanReport
from sopdesk.studio.servers import store_server, tools_of_card
from sopdesk.studio.workbench import Workbench
from sopdesk.tools.remote import cards
from sopdesk.tools.remote.address import Address, Registry
from sopdesk.tools.remote.nacos import Nacos
from sopdesk.tools.remote.peer_http import origin_of
from sopdesk.tools.remote.servers import Server, load_servers
from sopdesk.validation import validated


def local_name(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", name)[:56].strip("_-") or "agent"


def scan(bench: Workbench, registry: Registry, groups: Sequence[str]) -> ScanReport:
    groups = checked_groups(groups)
    resolved = validated(Address, {"url": registry.address, "nacos": registry}).resolved(bench.vault).nacos or registry
    try:
        found = bench.registry.gateway.submit(_cards_in(resolved)).result()
    except ToolError as error:
        raise InvalidInputError(str(error)) from error
    outcomes = []
    for name, card in found.items():
        try:
            if isinstance(card, ToolError):
                raise card
            with bench.database.writing() as connection:
                outcomes.append(
                    _store(bench, connection, validated(Registry, {**dict(registry), "name": name}), card, groups)
                )
        except (ToolError, InvalidInputError) as error:
            outcomes.append(Scanned(name_in_nacos=name[:200], status="failed", reason=str(error)))
    return ScanReport(agents=outcomes)


async def _cards_in(registry: Registry) -> dict[str, dict[str, Any] | ToolError]:
    found: dict[str, dict[str, Any] | ToolError] = {}
    async with Nacos(registry) as nacos:
        for name in await nacos.names():
            try:
                found[name] = await nacos.card(name)
            except ToolError as error:
                if error.__cause__:  # Nacos itself has gone, and every other card would wait as long
                    raise
                found[name] = error
    return found


def _store(
    bench: Workbench, connection: sa.Connection, entry: Registry, card: dict[str, Any], groups: Sequence[str]
) -> Scanned:
    """One that is here already keeps its name, its groups, its headers and the host that they are for."""
    present = load_servers(connection)
    old = next((each for each in present.values() if _is_from(each, entry)), None)
    if old:
        name, address = old.name, old.whole_address(bench.vault).model_copy(update={"nacos": entry})
    else:
        names = (local_name(entry.name) + (f"_{n}" if n > 1 else "") for n in range(1, len(present) + 2))
        name = next(each for each in names if each not in present)
        address = validated(
            Address, {"url": origin_of(cards.interface_of(cards.read_card(card), None).url), "nacos": entry}
        )
    kept = old.groups if old and not groups else [*groups]
    given = BundledServer(name=name, kind="a2a", address=address, groups=kept, document=card)
    store_server(bench, connection, given, old.enabled if old else True, tools_of_card(given))
    return Scanned(name_in_nacos=entry.name, name=name, status="refreshed" if old else "added")


def _is_from(server: Server, entry: Registry) -> bool:
    known = server.address.nacos
    return known is not None and all(getattr(known, f) == getattr(entry, f) for f in ("address", "namespace", "name"))
