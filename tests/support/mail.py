"""A real SMTP server on loopback."""

import asyncio
import email
import email.policy
import socket

import pytest
from aiosmtpd.controller import Controller


class Mailbox:
    def __init__(self):
        self.mails, self.reply, self.delay = [], "250 OK", 0

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        await asyncio.sleep(self.delay)
        return self.reply


@pytest.fixture
def mailbox():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    box = Mailbox()
    box.settings = {"smtp_host": "127.0.0.1", "smtp_port": port, "smtp_security": "none"}
    box.settings |= {"email_from": "desk@example.com", "email_domains": "Example.com, example.org"}
    controller = Controller(box, hostname="127.0.0.1", port=port, server_hostname="test")
    controller.start()
    yield box
    controller.stop()
