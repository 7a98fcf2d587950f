"""Large pictures inside a document. People paste scans and screenshots of tables."""

from dataclasses import replace
from hashlib import sha256

from sopdesk.errors import TooLargeError, UnreadableDocumentError
from sopdesk.parsing.blocks import Block, Paragraph, Table
from sopdesk.parsing.doubts import doubt

LEAST_AREA = 40_000  # square points, a twelfth of A4; logos and seals are smaller
MOST_PICTURES = 30  # OCR takes seconds for each
POINT = 12_700  # in the unit of Office's drawings


class Pictures:
    """Reads those of one file, and counts the ones that it could not."""

    def __init__(self) -> None:
        self._seen: set[bytes] = set()
        self._unread = 0
        self._doubts: list[str] = []
        self.page: int | None = None  # for pictures that are read without one

    @property
    def warnings(self) -> list[str]:
        advice = "if they hold text, add them as PNG or PDF files of their own"
        unread = [f"{self._unread} large picture(s) were not read; {advice}"] if self._unread else []
        return [*unread, *dict.fromkeys(self._doubts)]

    def read(self, image: bytes, page: int | None = None) -> list[Block]:
        """A picture that repeats, such as a letterhead, is read once."""
        from sopdesk.parsing.readers.image import picture_blocks

        if (digest := sha256(image).digest()) in self._seen:
            return []
        self._seen.add(digest)
        if len(self._seen) > MOST_PICTURES:
            self._unread += 1
            return []
        try:
            blocks, misread = picture_blocks(image)
        except (UnreadableDocumentError, TooLargeError):
            self._unread += 1
            return []
        page = page or self.page
        if misread:
            self._doubts.append(doubt(page, misread))
        # Large letters in a picture open no section of the document.
        return [replace(one, page=page) if isinstance(one, Table) else Paragraph(one.text, page) for one in blocks]
