"""Tells a file's format from its content. The name only settles what the content leaves open."""

import re
from enum import Enum, auto


class Format(Enum):
    PDF = auto()
    IMAGE = auto()
    ZIP = auto()
    COMPOUND = auto()  # Office before 2007, and any Office file with a password
    RTF = auto()
    WEB_ARCHIVE = auto()
    MAIL = auto()
    HTML = auto()
    WORD_XML = auto()
    SHEET_XML = auto()
    SLIDES_XML = auto()
    DELIMITED = auto()
    MARKDOWN = auto()
    TEXT = auto()


WORD_SUFFIXES = frozenset({".docx", ".docm", ".dotx", ".doc", ".dot", ".odt", ".rtf", ".wps", ".wpt"})
SHEET_SUFFIXES = frozenset({".xlsx", ".xlsm", ".xltx", ".xls", ".ods", ".et", ".ett", ".csv", ".tsv"})
SLIDE_SUFFIXES = frozenset({".pptx", ".pptm", ".ppsx", ".potx", ".ppt", ".pps", ".odp", ".dps", ".dpt"})
IMAGE_SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp"})
HTML_SUFFIXES = frozenset({".html", ".htm", ".xhtml", ".mht", ".mhtml"})
MARKDOWN_SUFFIXES = frozenset({".md", ".markdown"})
MAIL_SUFFIXES = frozenset({".eml", ".msg"})
TEXT_SUFFIXES = frozenset({".txt", ".text"})

_SIGNATURES = (
    (rb"PK\x03\x04|PK\x05\x06", Format.ZIP),
    (rb"\xd0\xcf\x11\xe0", Format.COMPOUND),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II[*+]\x00|MM\x00[*+]|RIFF....WEBP|BM....\x00{4}", Format.IMAGE),
    (rb"(?:\xef\xbb\xbf)?\s*%PDF-|.{0,1024}%PDF-\d\.\d[ \t]*[\r\n]+(?:%|\d+ \d+ obj)", Format.PDF),
    (rb"(?:\xef\xbb\xbf)?\s*\{\\rtf", Format.RTF),
)
_XML_KINDS = (
    (r"<w:wordDocument|progid=\"Word\.Document\"|opendocument\.text\"", Format.WORD_XML),
    (r"<(?:ss:)?Workbook\b|opendocument\.spreadsheet\"", Format.SHEET_XML),
    (r"opendocument\.presentation\"", Format.SLIDES_XML),
)
_PAGE_TAG = re.compile(r"<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE)
_CONTENT_TAG = re.compile(r"<(?:p|div|table|h[1-6]|br|ul|ol|meta|title|span|section|article)[\s>/]", re.IGNORECASE)
_MARKDOWN_SIGN = re.compile(r"^#{1,6} \S|^```|\]\(https?:|\A---\s+title:", re.MULTILINE)


def detect(data: bytes, suffix: str) -> Format:
    for signature, found in _SIGNATURES:
        if re.match(signature, data[:2048], re.DOTALL):
            return found
    # Markup is ASCII in every encoding, once the NULs of UTF-16 are gone.
    head = data[:16384].replace(b"\x00", b"").decode("latin-1").lstrip("\xef\xbb\xbf\xff\xfe \t\r\n")
    if re.match(r"[\w-]+:|From \S+ ", head):
        names = set(re.findall(r"(?m)^([\w-]+):", re.split(r"\r?\n\r?\n", head.lower())[0]))
        is_related = re.search(r"^content-type:\s{0,9}multipart/related", head, re.I | re.M)
        # A memo's "To:" and "From:" make no mail, and a saved page has all of a mail's headers but a recipient.
        is_sent = "from" in names and names & {"mime-version", "received", "message-id"}
        if suffix in MAIL_SUFFIXES or (is_sent and (not is_related or names & {"to", "received"})):
            return Format.MAIL
        if is_related:
            return Format.WEB_ARCHIVE
    if head.startswith("<"):
        if _PAGE_TAG.search(head) and (suffix not in MARKDOWN_SUFFIXES or _PAGE_TAG.match(head)):
            return Format.HTML
        for pattern, found in _XML_KINDS:
            if re.search(pattern, head):
                return found
        if _CONTENT_TAG.search(head) and suffix not in MARKDOWN_SUFFIXES:
            return Format.HTML
    if suffix in HTML_SUFFIXES and re.search(r"<[A-Za-z!]|&#?\w{1,8};", head):
        return Format.HTML
    if suffix in SHEET_SUFFIXES:
        return Format.DELIMITED
    signs_needed = 2 if suffix in TEXT_SUFFIXES else 1
    if suffix in MARKDOWN_SUFFIXES or len(_MARKDOWN_SIGN.findall(head)) >= signs_needed:
        return Format.MARKDOWN
    return Format.TEXT
