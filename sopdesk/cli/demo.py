"""`sopdesk demo`."""

import json
import secrets
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sopdesk.cli.ask import show_answer
from sopdesk.cli.ingest import show_report
from sopdesk.cli.options import Host, Port
from sopdesk.cli.output import note, say, showing_progress
from sopdesk.cli.serve import run_server, sign_in_link

if TYPE_CHECKING:
    from pydantic import SecretStr

    from sopdesk.desk import Desk

QUESTION = "我年資 2 年 10 個月，特休可以休幾天？"
_SUPPLEMENT, _OWN_RULE, _CONFLICT = "上海办事处补充规定.md", "每月哪一天發放薪資？", "識別證補發要多少錢？"


def handbook() -> Path:
    """Inside the package when installed from a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    return next(filter(Path.is_dir, [package / "data" / "handbook"]), package.parent / "data" / "handbook")


def demo(
    serve: Annotated[bool, typer.Option(help="Serve the console and the API after the first answer.")] = True,
    host: Host = None,
    port: Port = None,
) -> None:
    """Try sopdesk on a fictional company's handbook, in a data folder of its own."""
    from sopdesk.desk import Desk
    from sopdesk.settings import load_settings

    settings = load_settings()
    key = settings.admin_key or secrets.token_urlsafe(24)
    address = {"host": host or settings.host, "port": settings.port if port is None else port}
    # Never on the company's own servers, where the sample would answer beside the real policies.
    with Desk(settings.home / "demo", database_url=None, qdrant_url=None, admin_key=key, **address) as desk:
        note(f"Reading the sample handbook into {desk.settings.home}")
        with showing_progress() as on_progress:
            report = desk.ingest(handbook(), source="handbook", prune=True, on_progress=on_progress)
        show_report(report, as_json=False)
        desk.documents.set_applies_to(_SUPPLEMENT, ["shanghai"])
        say(f"\n{QUESTION}\n")
        show_answer(desk, QUESTION)
        note(f"\nIn the console, {_OWN_RULE} shows an office's own rule, and {_CONFLICT} a conflict.")
        note("For your own documents: sopdesk ingest FOLDER, then sopdesk ask QUESTION")
        if serve:
            run_server(desk, lambda url: _show_ways_in(desk, url, key))


def _show_ways_in(desk: "Desk", url: str, given: "str | SecretStr") -> None:
    key, secret = (given, given) if isinstance(given, str) else ("$SOPDESK_ADMIN_KEY", given.get_secret_value())
    body = json.dumps({"question": "出差住宿一晚可以報多少？"}, ensure_ascii=False)
    say(f'\nAsk over HTTP while this runs:\n\n  curl {url}/v1/ask -H "Authorization: Bearer {key}" \\')
    say(f"    -H 'Content-Type: application/json' -d '{body}'\n")
    say(f"Or open the console. This link signs you in for the next hour:\n\n  {sign_in_link(desk, url, secret)}\n")
