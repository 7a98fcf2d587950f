"""Every change to who may read a document is made here, so that none goes unreported or unaudited."""

from collections.abc import Collection, Sequence

import sqlalchemy as sa

from sopdesk.access import audit, groups
from sopdesk.access.callers import Caller
from sopdesk.cautions import caution, listed
from sopdesk.store import documents
from sopdesk.store.documents import Document


def opens(before: Collection[str], after: Collection[str]) -> bool:
    """Whether someone could read it who could not before. No groups means everyone."""
    return bool(before) and not (after and set(after) <= set(before))


def change(
    connection: sa.Connection, caller: Caller, document: Document, to: Sequence[str], ask: bool = False
) -> list[str]:
    """Returns what to report. With `ask`, it is also a caution if it lets anyone in, or shuts the caller out."""
    if ask:
        foresee(connection, caller, [document], to)
    if not documents.set_groups(connection, document.document_id, to):
        return []
    details = {"groups": [*to], **({"before": document.groups} if document.groups else {})}
    audit.record(
        connection, caller, "document.groups", document.document, knowledge_base=document.knowledge_base, **details
    )
    return [f"Its readers changed from {_whom(document.groups)} to {_whom(to)}."]


def foresee(connection: sa.Connection, caller: Caller, stored: Sequence[Document], to: Sequence[str]) -> list[str]:
    """The cautions for giving these groups to the stored documents, and to any new ones."""
    opened = listed(each.document for each in stored if opens(each.groups, to))
    return caution(
        *([f"This lets {_whom(to)} read: {opened}."] if opened else []), *mistakes_in(connection, caller, to)
    )


def mistakes_in(connection: sa.Connection, caller: Caller, to: Sequence[str]) -> list[str]:
    slips = groups.slips_in(connection, caller, to)
    if caller.may_use(to or None):
        return slips
    yours = listed(caller.groups) or "none"
    return [*slips, f"You are in none of its groups, so only they or an admin can read or change it. Yours: {yours}."]


def _whom(names: Sequence[str]) -> str:
    return listed(names) or "everyone"
