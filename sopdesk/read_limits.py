"""The limits on reading a file. They stand apart from the settings, which the reading process is quicker without."""

from dataclasses import dataclass, replace

from sopdesk.errors import TooLargeError

MB = 2**20
_MOST_LEVELS = 3


@dataclass(frozen=True)
class ReadLimits:
    file_bytes: int = 200 * MB
    unpacked_bytes: int = 1024 * MB
    pages: int = 5000
    seconds: float = 900
    level: int = 0  # how many archives or mails it is inside

    def inside(self) -> "ReadLimits":
        if self.level >= _MOST_LEVELS:
            raise TooLargeError(f"Archives or mails are nested more than {_MOST_LEVELS} deep in it. Unpack it first.")
        return replace(self, level=self.level + 1)
