"""Mail and webhooks about hand-offs, to real servers on loopback."""

import base64
import hmac
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from sopdesk.errors import ConfigurationError
from sopdesk.store import tables
from tests.helpdesk.conftest import UNCOVERED
from tests.support.documents import as_user
from tests.support.outside import free_port
from tests.support.waiting import wait_until
from tests.support.web import running_site

KEY = b"a made-up key for tests"


def staff(desk):
    ann, hr = as_user(desk, "ann@example.com"), as_user(desk, "hr", "editor")
    desk.users.update("hr", email="hr@example.com")
    return ann, hr


def later(desk):
    with desk._database.writing() as connection:
        connection.execute(tables.notices.update().values(due_at=datetime.now(UTC)))
    desk.handoffs.deliver()


def test_both_sides_are_told_once_across_restarts(open_company, mailbox):
    ann, hr = staff(desk := open_company(**mailbox.settings, public_url="https://desk.example.com"))
    sent = ann.handoffs.send(ann.ask(UNCOVERED).run_id)
    hr.handoffs.reply(sent.id, "No gym.\nBcc: someone@example.org")
    desk.close()
    restarted = [open_company(**mailbox.settings, public_url="https://desk.example.com") for _ in range(3)]
    with restarted[0].working(), ThreadPoolExecutor() as threads:
        list(threads.map(lambda each: each.handoffs.deliver(), restarted))
        wait_until(lambda: len(mailbox.mails) >= 2)
    later(restarted[1])
    to_asker, to_hr = sorted(mailbox.mails, key=lambda mail: mail["To"])
    assert (to_asker["To"], to_hr["To"], to_asker["Bcc"]) == ("ann@example.com", "hr@example.com", None)
    assert f"https://desk.example.com/inbox/{sent.id}" in to_hr.get_content() and "gym" not in to_hr.get_content()
    assert "No gym." in to_asker.get_content() and sent.conversation_id in to_asker.get_content()


def test_a_mail_waits_for_a_server_that_is_down_or_refuses(open_company, mailbox):
    ann, _ = staff(down := open_company(**mailbox.settings | {"smtp_port": free_port()}))
    ann.handoffs.send(ann.ask(UNCOVERED).run_id)
    down.handoffs.deliver()
    desk, mailbox.reply = open_company(**mailbox.settings), "451 Try later"
    later(desk)
    mailbox.reply = "250 OK"
    for _ in range(2):
        later(desk)
    refused, taken = mailbox.mails
    assert refused["Message-ID"] == taken["Message-ID"]


def test_the_webhook_is_signed_and_repeated_until_it_is_taken(open_company):
    with running_site() as site:
        secret = f"whsec_{base64.b64encode(KEY).decode()}"
        ann, hr = staff(desk := open_company(handoff_webhook_url=f"{site.url}/in", handoff_webhook_secret=secret))
        sent = ann.handoffs.send(ann.ask(UNCOVERED).run_id, "請回覆")
        desk.handoffs.deliver()
        site.pages["/in"] = (204, {}, b"")
        hr.handoffs.reply(sent.id, "No.")
        ann.handoffs.send(ann.ask("How do I report harassment?").run_id)
        for _ in range(2):
            later(desk)
    events = [*map(json.loads, site.bodies)]
    assert [each["type"] for each in events] == ["handoff.opened", "handoff.opened", "handoff.answered"]
    assert (events[0]["data"]["note"], events[2]["data"]["reply"]) == ("請回覆", "No.")
    assert len({headers["webhook-id"] for _, headers in site.requests}) == 2
    for (_, headers), body in zip(site.requests, site.bodies, strict=True):
        signed = hmac.digest(KEY, f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body, "sha256")
        assert headers["webhook-signature"] == f"v1,{base64.b64encode(signed).decode()}"


def test_a_webhook_needs_its_secret(open_company):
    with pytest.raises(ConfigurationError, match="SOPDESK_HANDOFF_WEBHOOK_SECRET"):
        open_company(handoff_webhook_url="https://tickets.example.com")
