"""`sopdesk serve`."""

import secrets
import signal
import socket
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from sopdesk.cli.options import Host, Port, open_desk
from sopdesk.cli.output import note, say
from sopdesk.errors import ConfigurationError

if TYPE_CHECKING:
    from sopdesk.desk import Desk


def serve(host: Host = None, port: Port = None) -> None:
    """Serve the console and the HTTP API."""
    with open_desk(host=host, port=port) as desk:
        run_server(desk, lambda url: _first_admin_key(desk, url))


def run_server(desk: "Desk", on_ready: Callable[[str], None]) -> None:
    import asyncio

    import uvicorn

    from sopdesk.api.app import create_app
    from sopdesk.api.background import GRACE_SECONDS
    from sopdesk.api.logs import log_as_json

    app = create_app(desk)

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            asyncio.get_running_loop().call_later(GRACE_SECONDS, app.state.background.interrupt)
            await super().shutdown(sockets)

    with _bound(desk.settings.host, desk.settings.port) as listener:
        for fault in desk.warm_up():
            note(f"Warning: {fault}")
        host, port = listener.getsockname()[:2]
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=GRACE_SECONDS + 2)
        listener.listen()
        on_ready(url)
        note(f"Serving {desk.settings.home} at {url} (API reference: {url}/docs). Ctrl+C stops it.")
        log_as_json()
        # uvicorn raises SIGTERM again once it has stopped, which would leave MCP servers running.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        Server(config).run([listener])


def _bound(host: str, port: int) -> socket.socket:
    """Bound before the models load, so that a taken port is reported at once."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        exclusive = getattr(socket, "SO_EXCLUSIVEADDRUSE", None)  # on Windows, SO_REUSEADDR would share the port
        listener.setsockopt(socket.SOL_SOCKET, exclusive or socket.SO_REUSEADDR, 1)
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise ConfigurationError(f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port.") from error
    return listener


def sign_in_link(desk: "Desk", url: str, key: str) -> str:
    site = desk.settings.public_url or url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
    return f"{site}/auth/link?token={desk.authentication.link_for(key)}"


def _first_admin_key(desk: "Desk", url: str) -> None:
    if not (desk.settings.admin_key or desk.keys.has_admin()):
        user = f"admin-{secrets.token_hex(4)}"  # a new user, since the role would reach an existing one's keys too
        key = desk.keys.create(user, role="admin").key
        say(f"Admin key, shown only this once: {key}")
        say(f"This link signs in to the console for the next hour: {sign_in_link(desk, url, key)}")
