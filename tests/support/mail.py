"""A real SMTP server on loopback."""

import asyncio
import email
import email.policy
import socket

import pytest
from aiosmtpd.controller import Controller

from tests.support.waiting import PATIENCE


class Mailbox:
    def __init__(self):
        self.mails, self.reply, self.held_until = [], "250 OK", None

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        if self.held_until:
            await asyncio.to_thread(self.held_until.wait, PATIENCE)
        return self.reply


@pytest.fixture
def mailbox():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    box = Mailbox()
    box.settings = {"smtp_host": "127.0.0.1", "smtp_port": port, "smtp_security": "none"}
    box.settings |= {"email_from": "desk@example.com", "email_domains": "Example.com, example.org"}
    controller = Controller(box, hostname="127.0.0.1", port=port, server_hostname="test", ready_timeout=PATIENCE)
    controller.start()
    yield box
    controller.stop()
