"""The zip of XML parts that Word and PowerPoint files are."""

import io
import posixpath
import zipfile
from dataclasses import dataclass
from urllib.parse import unquote

from lxml import etree

from sopdesk.errors import UnreadableDocumentError
from sopdesk.read_limits import ReadLimits

Element = etree._Element
MAX_PARTS = 50_000
MAX_XML_BYTES = 128 * 2**20  # parsed, XML takes about ten times its size in memory


@dataclass(frozen=True)
class Link:
    kind: str  # the last word of the relationship's type, such as "styles"
    part: str


class Package:
    def __init__(self, data: bytes, limits: ReadLimits) -> None:
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except zipfile.BadZipFile as error:
            raise UnreadableDocumentError("it is truncated or damaged; copy or save it again") from error
        entries = self._zip.infolist()
        if len(entries) > MAX_PARTS:
            raise UnreadableDocumentError(f"it holds more than {MAX_PARTS:,} parts; split it into smaller files")
        # zipfile never unpacks more than the size that an entry declares.
        if sum(entry.file_size for entry in entries) > limits.unpacked_bytes:
            raise UnreadableDocumentError(
                f"it unpacks to more than the limit of {megabytes(limits.unpacked_bytes)}; "
                "split it, or raise SOPDESK_MAX_UNPACKED_MB"
            )
        if any(entry.flag_bits & 1 for entry in entries):
            raise password_needed()
        self._entries = {entry.filename.replace("\\", "/").lstrip("/").lower(): entry for entry in entries}
        self._links: dict[str, dict[str, Link]] = {}
        self._addresses: dict[tuple[str, str], str] = {}

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._entries

    def read(self, part: str) -> bytes:
        if part not in self:
            raise UnreadableDocumentError(f"it is damaged: its part {part} is missing; save it again")
        entry = self._entries[part.lower()]
        if entry.file_size > MAX_XML_BYTES:
            raise UnreadableDocumentError(
                f"its text unpacks to more than the limit of {megabytes(MAX_XML_BYTES)}; split it into smaller files"
            )
        return self._zip.read(entry)

    def xml(self, part: str) -> Element:
        """The part with bare tag names, so that Strict and Transitional files read alike."""
        parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
        try:
            root = etree.fromstring(self.read(part), parser)
        except etree.XMLSyntaxError as error:
            if "depth" in str(error):
                raise UnreadableDocumentError("its content is nested more than 256 levels deep") from error
            raise UnreadableDocumentError(f"it is damaged: its part {part} is not valid XML; save it again") from error
        etree.strip_elements(root, etree.Entity, with_tail=False)
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        # The same content is often there twice, for new and for old programs.
        for alternatives in list(root.iter("AlternateContent")):
            kept = next((form for form in alternatives if form.find(".//t") is not None), None)
            for form in list(alternatives)[:-1] if kept is None else list(alternatives):
                if form is not kept:
                    alternatives.remove(form)
        etree.strip_tags(root, "AlternateContent", "Choice", "Fallback")
        return root

    def links(self, part: str) -> dict[str, Link]:
        """The parts that `part` refers to, by id. The package's own are those of the part ""."""
        if part not in self._links:
            folder, name = posixpath.split(part)
            listing = posixpath.join(folder, "_rels", f"{name}.rels")
            self._links[part] = {}
            for link in self.xml(listing) if listing in self else ():
                path = posixpath.normpath(posixpath.join("/", folder, link.get("Target", ""))).lstrip("/")
                path = path if path in self else unquote(path)
                if link.get("TargetMode") != "External":
                    self._links[part][link.get("Id", "")] = Link(link.get("Type", "").rpartition("/")[2], path)
                else:
                    self._addresses[part, link.get("Id", "")] = link.get("Target", "")
        return self._links[part]

    def linked(self, part: str, kind: str) -> str | None:
        return next((link.part for link in self.links(part).values() if link.kind == kind and link.part in self), None)

    def target(self, part: str, element: Element | None, name: str = "id") -> str | None:
        """The part that an attribute such as r:id points to."""
        for key, value in element.items() if element is not None else ():
            if str(key).endswith(f"relationships}}{name}") and (link := self.links(part).get(str(value))):
                return link.part if link.part in self else None
        return None

    def address(self, part: str, link: Element | None, anchor: str | None = None) -> str | None:
        """Where a link leads, if that is outside the file."""
        self.links(part)
        address = self._addresses.get((part, attribute(link, "id") or ""))
        return f"{address}#{anchor}" if address and anchor else address


def attribute(element: Element | None, name: str = "val") -> str | None:
    """An attribute in any namespace."""
    for key, value in element.items() if element is not None else ():
        if str(key).rpartition("}")[2] == name:
            return str(value)
    return None


def integer(element: Element | None, name: str = "val") -> int | None:
    try:
        return int(attribute(element, name) or "")
    except ValueError:
        return None


def megabytes(size: int) -> str:
    return f"{size / 2**20:,.0f} MB" if size >= 2**20 else f"{size:,} bytes"


def password_needed() -> UnreadableDocumentError:
    return UnreadableDocumentError("it is protected by a password; save a copy without the password")
