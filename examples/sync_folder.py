"""Keep a knowledge base level with a folder. Run it each night; it is safe while `sopdesk serve` runs.

    python examples/sync_folder.py /mnt/share/hr default

It exits with 1 if any file failed, so that the scheduler tells you.
"""

import argparse
import sys
from pathlib import Path

from sopdesk import Desk, SopdeskError


def sync(desk: Desk, folder: Path, knowledge_base: str) -> bool:
    # If the share is not mounted, the folder is missing or empty, and nothing is pruned.
    report = desk.ingest(folder, knowledge_base=knowledge_base, prune=True)
    for file in report.files:
        if file.status != "unchanged":
            print(f"{file.status}: {file.document}", *filter(None, [file.reason, *file.warnings]), sep="\n  ")
    return not report.failures


def main() -> None:
    parser = argparse.ArgumentParser(description="Keep a knowledge base level with a folder.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("knowledge_base", nargs="?", default="default")
    arguments = parser.parse_args()
    try:
        with Desk() as desk:
            sys.exit(0 if sync(desk, arguments.folder, arguments.knowledge_base) else 1)
    except SopdeskError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
