"""Converts old and open office formats with LibreOffice, if it is installed."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from sopdesk.errors import UnreadableDocumentError

MAX_SECONDS = 300
_PROGRAMS = (
    "soffice",
    "libreoffice",
    "/Applications/LibreOffice.app/Contents/MacOS/soffice",
    r"C:\Program Files\LibreOffice\program\soffice.exe",
)
# Left to guess, LibreOffice reads a damaged file as plain text and reports success.
_IMPORT_FILTERS = {"rtf": "Rich Text Format", "odt": "writer8", "ods": "calc8", "odp": "impress8"}
# A document may run no macro, and pull in no other file or address.
_SETTINGS = (
    ("Common/Security/Scripting", "DisableMacrosExecution", "true"),
    ("Common/Security/Scripting", "MacroSecurityLevel", "3"),
    ("Common/Security/Scripting", "BlockUntrustedRefererLinks", "true"),
    ("Common/Security/Scripting", "DisableActiveContent", "true"),
    ("Writer/Content/Update", "Link", "2"),
    ("Calc/Content/Update", "Link", "1"),
)


class NotOpenedError(UnreadableDocumentError):
    """LibreOffice ran, and gave nothing back."""


def find_program() -> str | None:
    return next(filter(None, map(shutil.which, _PROGRAMS)), None)


def convert(data: bytes, source: str, target: str, seconds: float) -> bytes:
    """`source` and `target` are extensions without the dot."""
    program = find_program()
    if program is None:
        raise UnreadableDocumentError(
            f"reading .{source} files needs LibreOffice; install it, or save the file as .{target}"
        )
    with tempfile.TemporaryDirectory(prefix="sopdesk-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        original = folder / f"document.{source}"
        original.write_bytes(data)
        command = [program, f"-env:UserInstallation={_new_profile(folder).as_uri()}", "--headless", "--norestore"]
        if source in _IMPORT_FILTERS:
            command.append(f"--infilter={_IMPORT_FILTERS[source]}")
        # It stops before the caller's own time limit, which would leave LibreOffice running.
        _run([*command, "--convert-to", target, "--outdir", name, str(original)], name, min(seconds * 0.8, MAX_SECONDS))
        converted = original.with_suffix(f".{target}")
        if not converted.exists():
            raise NotOpenedError(
                f"LibreOffice could not open it: it is damaged, or the part of LibreOffice for .{source} files "
                f"is not installed; save it as .{target}"
            )
        return converted.read_bytes()


def _new_profile(folder: Path) -> Path:
    """A profile of its own keeps this run apart from other conversions and from an open LibreOffice window."""
    items = "".join(
        f'<item oor:path="/org.openoffice.Office.{path}"><prop oor:name="{name}"><value>{value}</value></prop></item>'
        for path, name, value in _SETTINGS
    )
    user = folder / "profile" / "user"
    user.mkdir(parents=True)
    (user / "registrymodifications.xcu").write_text(
        f'<?xml version="1.0"?><oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'
    )
    return user.parent


def _run(command: list[str], folder: str, seconds: float) -> None:
    quiet = subprocess.DEVNULL
    environment = {**os.environ, "TMPDIR": folder}
    process = subprocess.Popen(
        command, stdin=quiet, stdout=quiet, stderr=quiet, env=environment, start_new_session=True
    )
    try:
        process.wait(seconds)
    except subprocess.TimeoutExpired as error:
        raise UnreadableDocumentError(
            f"LibreOffice did not convert it within {seconds:g} seconds; save it in a current Office format"
        ) from error
    finally:
        if process.poll() is None:
            with suppress(ProcessLookupError):
                if sys.platform == "win32":
                    process.kill()
                else:
                    os.killpg(process.pid, signal.SIGKILL)  # soffice is a launcher, so end its children too
            process.wait()
