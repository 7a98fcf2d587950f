"""The limits on reading a file. They stand apart from the settings, which the reading process is quicker without."""

from dataclasses import dataclass

MB = 2**20


@dataclass(frozen=True)
class ReadLimits:
    file_bytes: int = 200 * MB
    unpacked_bytes: int = 1024 * MB
    pages: int = 5000
    seconds: float = 900
    level: int = 0  # how many archives or mails it is inside
