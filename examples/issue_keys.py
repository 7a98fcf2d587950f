"""Give everyone in a staff list a key, and bring the roles and groups of those who have one up to date.

    python examples/issue_keys.py staff.csv > new-keys.csv

The list is a UTF-8 CSV file with the columns user, role and groups. Separate groups with semicolons.
New keys are printed once and cannot be shown again. Remove leavers with `sopdesk user delete`.
"""

import argparse
import csv
import sys
from pathlib import Path

from sopdesk import Desk, SopdeskError

COLUMNS = {"user", "role", "groups"}


def users_with_keys(desk: Desk) -> set[str]:
    pages = [desk.keys.list()]
    while cursor := pages[-1].next_cursor:
        pages.append(desk.keys.list(cursor=cursor))
    return {key.user for page in pages for key in page.items}


def issue_keys(desk: Desk, staff: Path) -> bool:
    known, new_keys, all_done = users_with_keys(desk), csv.writer(sys.stdout, lineterminator="\n"), True
    with staff.open(encoding="utf-8-sig", newline="") as file:  # Excel starts the file with a BOM
        rows = csv.DictReader(file, restval="")
        if missing := COLUMNS - set(rows.fieldnames or ()):
            sys.exit(f"{staff} lacks the columns: {', '.join(sorted(missing))}")
        for row in rows:
            user, role = row["user"].strip(), row["role"].strip().lower() or "member"
            groups = [group.strip() for group in row["groups"].split(";") if group.strip()]
            try:
                if user in known:
                    desk.users.update(user, role=role, groups=groups)
                else:
                    new_keys.writerow([user, desk.keys.create(user, role=role, groups=groups).key])
                    known.add(user)
            except SopdeskError as error:
                print(f"Line {rows.line_num}: {error}", file=sys.stderr)
                all_done = False
    return all_done


def main() -> None:
    parser = argparse.ArgumentParser(description="Give everyone in a staff list a key.")
    parser.add_argument("staff", type=Path)
    staff = parser.parse_args().staff
    try:
        with Desk() as desk:
            sys.exit(0 if issue_keys(desk, staff) else 1)
    except (SopdeskError, OSError, UnicodeDecodeError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
