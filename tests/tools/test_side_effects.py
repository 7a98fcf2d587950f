import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from datetime import timedelta
from pathlib import Path

import pytest

from sopdesk import Step
from sopdesk.errors import ConflictError, ModelError, NotFoundError
from tests.support.asking import ANSWER, QUESTION, SEARCH, add_tools, codes, every_provider, tool
from tests.support.documents import as_user
from tests.support.fake_models import Reply, call, say
from tests.support.stores import on_every_store
from tests.support.waiting import FOR_EVER

MAIL = {"to": ["hr@example.com"], "subject": "請假申請", "body": "我想請特休。"}
SEND = call("send_email", **MAIL)


def approve(desk, waiting, which=0, approve=True):
    return desk.decide(waiting.run_id, waiting.pending_approvals[which].id, approve=approve)


@every_provider
def test_a_mail_waits_for_approval_across_a_restart(model_desk, fake, mailbox, provider):
    fake.play(SEARCH, SEND, ANSWER)
    with model_desk(provider, **mailbox.settings) as desk:
        waiting = desk.ask(QUESTION)
    assert (waiting.status, mailbox.mails) == ("needs_approval", []) and waiting.answer
    assert [(each.tool, each.arguments) for each in waiting.pending_approvals] == [("send_email", MAIL)]

    answer = approve(model_desk(provider, **mailbox.settings), waiting)
    assert (answer.run_id, answer.status, answer.pending_approvals) == (waiting.run_id, "answered", [])
    assert answer.citations[0].document == "leave.md"
    [mail] = mailbox.mails
    assert (mail["To"], mail["Subject"], mail.get_content().strip()) == ("hr@example.com", "請假申請", "我想請特休。")
    assert waiting.pending_approvals[0].id in mail["Message-ID"]


def test_a_denied_call_is_not_made_or_asked_again(model_desk, fake, mailbox):
    fake.play(SEND, SEND, say("Not sent."))
    desk = model_desk(**mailbox.settings)
    waiting = desk.ask("Mail HR")
    answer = approve(desk, waiting, approve=False)
    assert (answer.status, mailbox.mails) == ("answered", [])
    assert ["denied" in step.result.error for step in answer.steps] == [True, True]
    with pytest.raises(ConflictError, match="already denied"):
        approve(desk, waiting)


@on_every_store
def test_repeats_and_double_approvals_get_the_first_result(model_desk, fake, mailbox):
    fake.play(SEND, call("send_email", **dict(reversed(MAIL.items()))), say("Sent."))
    desks = [model_desk(**mailbox.settings) for _ in range(4)]
    waiting = desks[0].ask("Mail HR", idempotency_key="k")
    assert desks[1].ask("Mail HR", idempotency_key="k") == waiting
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(lambda desk: approve(desk, waiting), desks))

    assert answers == [desks[0].ask("Mail HR", idempotency_key="k")] * 4
    assert len(mailbox.mails) == 1 and answers[0].steps[0].result == answers[0].steps[1].result
    with pytest.raises(ConflictError, match="different request"):
        desks[0].ask("Something else", idempotency_key="k")


def test_each_call_of_a_turn_is_decided_alone(model_desk, fake, mailbox):
    fake.play(Reply(calls=(*SEND.calls, ("send_email", {**MAIL, "subject": "Second"}))), say("One sent."))
    desk = model_desk(**mailbox.settings)
    waiting = desk.ask("Mail HR twice")
    assert approve(desk, waiting, 1).pending_approvals == waiting.pending_approvals[:1]
    assert approve(desk, waiting, 0, approve=False).status == "answered"
    assert [mail["Subject"] for mail in mailbox.mails] == ["Second"]


def test_only_the_user_who_asked_decides(model_desk, fake, mailbox):
    fake.play(SEND, say("Sent."))
    admin = model_desk(**mailbox.settings)
    amy, bob = (admin.with_key(admin.keys.create(name).key) for name in ("amy", "bob"))
    waiting = amy.ask("Mail HR", idempotency_key="k")
    for other in (bob, admin):
        with pytest.raises(NotFoundError):
            approve(other, waiting)
    with pytest.raises(NotFoundError):
        amy.decide(waiting.run_id, "made-up", approve=True)
    assert bob.ask("Mail HR", idempotency_key="k").run_id != waiting.run_id
    approve(amy, waiting)
    assert [mail["From"] for mail in mailbox.mails] == ["amy via sopdesk <desk@example.com>"]


def test_a_mail_that_may_not_go_is_refused_before_anyone_is_asked(model_desk, fake, mailbox):
    addresses = ["a@other.test", "a@example.com.other.test", "a@other.test,b@example.com", "a%other.test@example.com"]
    changes = [*({"to": [address]} for address in addresses), {"subject": "Hi\r\nBcc: a@other.test"}, {"to": []}]
    fake.play(Reply(calls=tuple(("send_email", MAIL | change) for change in changes)), say("Not sent."))
    answer = model_desk(**mailbox.settings).ask("Mail them")
    assert (answer.status, mailbox.mails) == ("answered", [])
    assert [step.result.success for step in answer.steps] == [False] * 6


@pytest.mark.parametrize("missing", ["smtp_host", "email_from", "email_domains"])
def test_send_email_is_offered_only_when_set_up(model_desk, fake, mailbox, missing):
    del mailbox.settings[missing]
    model_desk(**mailbox.settings).ask("Hi")
    assert "send_email" not in fake.requests[0].tools


def test_a_refusal_or_missing_encryption_is_a_known_failure(model_desk, fake, mailbox):
    mailbox.reply = "554 No"
    for security in ("starttls", "none"):
        fake.play(SEND, say("Not sent."))
        desk = model_desk(**mailbox.settings | {"smtp_security": security})
        answer = approve(desk, desk.ask("Mail HR"))
        assert "Nothing was sent" in answer.steps[0].result.error and codes(answer) == ["tool_failed"]
    assert len(mailbox.mails) == 1


def test_after_a_time_out_the_outcome_is_unknown_and_not_retried(model_desk, fake, mailbox, time_out_when):
    time_out = time_out_when(lambda: mailbox.mails)
    mailbox.held_until = time_out.passed
    fake.play(SEND, SEND, say("It may have gone."))
    desk = model_desk(**mailbox.settings, tool_timeout=time_out.seconds)
    answer = approve(desk, desk.ask("Mail HR"))
    assert (codes(answer), len(mailbox.mails)) == (["outcome_unknown"], 1)
    assert ["unknown" in step.result.error for step in answer.steps] == [True, True]


CRASH = """
import os, sys
from sopdesk import Desk
from tests.support.asking import add_tools, tool
desk = Desk(sys.argv[1])
add_tools(desk, tool("pay", lambda: os._exit(9), has_side_effects=True))
desk.decide(*sys.argv[2:], approve=True)
"""


def test_after_a_crash_the_outcome_is_unknown_and_not_retried(model_desk, fake, monkeypatch):
    desk = model_desk()
    add_tools(desk, tool("pay", pytest.fail, has_side_effects=True))
    fake.play(call("pay"))
    waiting = desk.ask("Pay")
    arguments = [desk.settings.home, waiting.run_id, waiting.pending_approvals[0].id]
    crashed = subprocess.run([sys.executable, "-c", CRASH, *arguments], cwd=Path(__file__).parents[2], check=False)
    assert (crashed.returncode, desk.runs.get(waiting.run_id).status) == (9, "running")

    monkeypatch.setattr("sopdesk.store.runs._PRESUMED_DEAD", timedelta(0))
    answer = approve(desk, waiting)
    assert (answer.status, codes(answer)) == ("failed", ["interrupted", "outcome_unknown"])
    assert len(desk.runs.list(status="failed").items) == 1


def test_a_failed_request_is_run_again_only_if_it_had_not_acted(model_desk, fake):
    paid = []

    async def pay(x):
        paid.append(x)
        return "paid"

    desk = model_desk(model_retries=0)
    add_tools(desk, tool("pay", pay, has_side_effects=True, needs_approval=False))
    fake.play(Reply(status=500), call("pay", x=1), Reply(status=500), call("pay", x=2), say("Paid."))
    with pytest.raises(ModelError):
        desk.ask("Pay", idempotency_key="k")
    with pytest.raises(ModelError, match="pay had already finished"):
        desk.ask("Pay", idempotency_key="k")
    answer = desk.ask("Pay", idempotency_key="k")
    assert (answer.status, codes(answer), paid) == ("failed", ["side_effect_done"], [1])


@on_every_store
def test_a_retry_after_a_model_failure_sends_no_second_mail(model_desk, fake, mailbox):
    desk = model_desk(**mailbox.settings)
    fake.play(SEND, Reply(status=400))
    with pytest.raises(ModelError):
        approve(desk, desk.ask("Mail HR"))

    fake.play(SEND, say("Sent."))
    waiting = desk.ask("Mail HR")
    answer = approve(desk, waiting)
    assert (codes(waiting), codes(answer), len(mailbox.mails)) == (["is_retry"], ["not_repeated"], 1)
    assert answer.steps[0].result.success

    fake.play(SEND, say("Sent again."))
    waiting = desk.ask("Mail HR")
    assert (codes(waiting), codes(approve(desk, waiting)), len(mailbox.mails)) == (["is_repeat"], [], 2)


def test_a_retry_after_a_cut_connection_sends_no_second_mail(model_desk, fake, mailbox):
    desk = model_desk(**mailbox.settings)
    fake.play(SEND, say("Sent.", delay=FOR_EVER))
    waiting = desk.ask("Mail HR")

    async def leave_once_it_is_sent():
        async with aclosing(
            desk.decide_stream(waiting.run_id, waiting.pending_approvals[0].id, approve=True)
        ) as events:
            async for event in events:
                if isinstance(event, Step):
                    break

    asyncio.run(leave_once_it_is_sent())
    fake.play(call("send_email", **MAIL | {"body": "想請特休。"}))
    assert codes(desk.ask("Mail HR")) == ["may_be_repeat"]
    fake.play(SEND, say("Sent."))
    assert (approve(desk, desk.ask("Mail HR")).status, len(mailbox.mails)) == ("answered", 1)

    fake.play(SEND, say("Sent."))
    amy = as_user(desk, "amy")
    assert (codes(approve(amy, amy.ask("Mail HR"))), len(mailbox.mails)) == ([], 2)
