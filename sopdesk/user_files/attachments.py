"""Files that a user sends with a question. They are never indexed, and only that user's runs can read them."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from pydantic import BaseModel

from sopdesk.access.callers import Caller
from sopdesk.errors import InvalidInputError, NotFoundError, TooLargeError, UnreadableDocumentError
from sopdesk.ingest.planning import upload_path
from sopdesk.parsing.isolation import IsolatedParser, read_limits
from sopdesk.settings import Settings
from sopdesk.store import runs
from sopdesk.store.database import Database, new_id
from sopdesk.store.tables import attachments

MOST_MEGABYTES, MOST_IN_A_CONVERSATION, _MOST_UNUSED = 20, 20, 20
_LONGEST_SIDE = 2000  # pixels; providers refuse much larger pictures


class Attachment(BaseModel, frozen=True):
    id: str
    name: str
    is_image: bool


@dataclass(frozen=True)
class Attachments:
    _database: Database
    _settings: Settings
    _caller: Caller

    def add(self, name: str, data: bytes) -> Attachment:
        """It is read now, so that a bad file is refused before the question is asked."""
        name = upload_path(name).rpartition("/")[2][-200:] or "attachment"
        if len(data) > MOST_MEGABYTES * 2**20:
            raise TooLargeError(f"{name} is over {MOST_MEGABYTES} MB.")
        picture = _as_jpeg(data)
        try:
            with IsolatedParser(read_limits(self._settings)) as parser:
                text = parser.parse(data, name).markdown
        except InvalidInputError as error:
            if picture is None:
                raise UnreadableDocumentError(f"{name}: {error}") from error
            text = ""
        row = {"id": new_id(), "user": self._caller.name, "name": name, "text": text, "picture": picture}
        unused = attachments.c.conversation_id.is_(None)
        theirs = sa.select(attachments.c.id).where(unused, attachments.c.user == self._caller.name)
        with self._database.writing() as connection:
            connection.execute(attachments.insert(), row)
            surplus = connection.scalars(theirs.order_by(attachments.c.created_at.desc()).offset(_MOST_UNUSED)).all()
            is_stale = attachments.c.created_at < runs.days_ago(1)
            connection.execute(attachments.delete().where(unused, is_stale | attachments.c.id.in_(surplus)))
        return Attachment(id=str(row["id"]), name=name, is_image=picture is not None)


def for_question(
    connection: sa.Connection, caller: Caller, conversation_id: str | None, ids: Sequence[str]
) -> list[Attachment]:
    """Those named, and those sent earlier in the conversation."""
    too_many = InvalidInputError(f"A conversation may have {MOST_IN_A_CONVERSATION} attachments. Start a new one.")
    if len(ids) > MOST_IN_A_CONVERSATION:
        raise too_many
    wanted = attachments.c.id.in_(ids) | (attachments.c.conversation_id == (conversation_id or ""))
    query = sa.select(attachments.c.id, attachments.c.name, attachments.c.picture.is_not(None).label("is_image"))
    query = query.where(attachments.c.user == caller.name, wanted).order_by(attachments.c.created_at)
    found = [Attachment(**row) for row in connection.execute(query).mappings()]
    if set(ids) - {each.id for each in found}:
        raise NotFoundError("You have no attachment with that id. One that is not used is kept for a day.")
    if len(found) > MOST_IN_A_CONVERSATION:
        raise too_many
    return found


def keep_with(connection: sa.Connection, conversation_id: str, used: Sequence[Attachment]) -> None:
    if used:
        chosen = attachments.c.id.in_([each.id for each in used]) & attachments.c.conversation_id.is_(None)
        connection.execute(attachments.update().where(chosen).values(conversation_id=conversation_id))


def content_of(database: Database, attachment: Attachment) -> tuple[str, bytes | None]:
    with database.reading() as connection:
        query = sa.select(attachments.c.text, attachments.c.picture).where(attachments.c.id == attachment.id)
        if (row := connection.execute(query).first()) is None:
            raise NotFoundError("That attachment is no longer kept.")
        return row.text, row.picture


def _as_jpeg(data: bytes) -> bytes | None:
    """Upright, scaled down, and without the place and time that a phone writes into a photo."""
    from PIL import Image, ImageOps

    try:
        with Image.open(io.BytesIO(data), formats=["JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF"]) as opened:
            opened.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
            upright = ImageOps.exif_transpose(opened).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    page, output = Image.new("RGB", upright.size, "white"), io.BytesIO()
    page.paste(upright, mask=upright)
    page.save(output, "JPEG", quality=90)
    return output.getvalue()
