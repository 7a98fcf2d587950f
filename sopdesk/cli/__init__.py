"""The command line."""

import sys
from pathlib import Path


def main() -> None:
    from sopdesk.errors import SopdeskError
    from sopdesk.ingest.blocks import Heading, ReadLimits, Table
    from sopdesk.ingest.readers import read
    from sopdesk.text.fold import tidy

    path = Path(sys.argv[2])
    try:
        reading = read(path.read_bytes(), path.name, ReadLimits())
    except SopdeskError as error:
        sys.exit(f"{path}: {error}")
    for block in reading.blocks:
        if isinstance(block, Table):
            print("\n".join("| " + " | ".join(map(tidy, row)) + " |" for row in block.rows))
        else:
            print("#" * block.level + " " if isinstance(block, Heading) else "", tidy(block.text), sep="")
