"""Finds the files in a folder, and passes over what no one meant as a document."""

import os
import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import combinations
from pathlib import Path

from sopdesk.errors import UnreadableDocumentError
from sopdesk.ingest.items import Content
from sopdesk.parsing.archives import is_litter
from sopdesk.parsing.isolation import require_size
from sopdesk.read_limits import ReadLimits
from sopdesk.text.fold import fold


@dataclass
class Listing:
    files: list[Path] = field(default_factory=list)
    unlisted: dict[Path, str] = field(default_factory=dict)  # folders that could not be opened, and why
    links: list[Path] = field(default_factory=list)  # to other folders, which are not followed


def is_excluded(path: str, globs: Collection[str]) -> bool:
    """A glob may match the file's name, a folder's, or any run of them. Case and Chinese script do not count."""
    parts = fold(path).split("/")
    runs = ["/".join(parts[start:end]) for start, end in combinations(range(len(parts) + 1), 2)] if globs else []
    patterns = (re.sub(r"^(?:(?:\.|\*+)?/)+|/$", "", fold(glob).replace("\\", "/")) for glob in globs)
    return any(fnmatchcase(run, pattern) for pattern in patterns for run in runs)


def list_folder(folder: Path, leave_out: Collection[Path] = ()) -> Listing:
    listing = Listing()

    def note(error: OSError) -> None:
        listing.unlisted[Path(error.filename)] = error.strerror or str(error)

    for parent, folders, files in os.walk(folder, onerror=note):
        folders[:] = sorted(name for name in folders if not is_litter(name) and Path(parent, name) not in leave_out)
        listing.links += [path for name in folders if (path := Path(parent, name)).is_symlink()]
        listing.files += [Path(parent, name) for name in sorted(files) if not is_litter(name)]
    return listing


def as_text(path: Path) -> str:
    """A path as it is stored: the same from macOS as from Windows, and valid UTF-8 even if the name is not."""
    return unicodedata.normalize("NFC", os.fsencode(path.as_posix()).decode(errors="backslashreplace"))


def read_file(path: Path, limits: ReadLimits) -> Content:
    try:
        require_size(path.stat().st_size, limits)
        if not path.is_file():
            raise UnreadableDocumentError("It is not an ordinary file.")
        return Content(path.read_bytes(), as_text(Path(path.name)))
    except OSError as error:
        raise UnreadableDocumentError(f"It could not be opened: {error.strerror}.") from error
