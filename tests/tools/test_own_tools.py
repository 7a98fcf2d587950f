"""Python tools, and the built-in ones for attachments, the workspace and mail."""

import imaplib
import io
import socket
import subprocess
import sys
from contextlib import suppress
from datetime import date
from email.message import EmailMessage
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont

from sopdesk import Caller, tool
from sopdesk.errors import ConflictError, InvalidInputError, NotFoundError
from tests.support.asking import codes
from tests.support.documents import as_user, write
from tests.support.fake_models import Reply, call, say
from tests.support.fake_models.server import KEY
from tests.support.outside import free_port
from tests.support.waiting import wait_until

WEATHER = str(Path(__file__).parents[2] / "examples" / "weather_tool.py")


def test_the_weather_example_in_the_loop(model_desk, fake):
    desk = model_desk(tool_modules=WEATHER)
    desk.agents.create("weather", tools=["get_weather", "calculator"])
    desk.agents.publish("weather")
    fake.play(
        Reply(calls=(("get_weather", {"city": "台北"}), ("get_weather", {"city": "東京"}))),
        lambda asked: call("calculator", expression=" - ".join(str(each["data"]["celsius"]) for each in asked.results)),
        lambda asked: say(f"台北比東京熱 {asked.results[-1]['data']['result']} 度。"),
    )
    answer = desk.ask("台北比東京熱幾度？", agent="weather")
    assert [step.tool for step in answer.steps] == ["get_weather", "get_weather", "calculator"]
    assert (answer.answer, answer.warnings) == ("台北比東京熱 7 度。", [])
    assert "Taipei, Tokyo" in desk.tools.test("get_weather", {"city": "火星"}).result.error


def test_a_function_gets_typed_arguments_and_its_caller(desk):
    @tool
    async def balance(on: date, caller: Caller, json: bool = False) -> dict:
        """Days left."""
        return {"user": caller.name, "weekday": on.isoweekday(), "json": json}

    @tool(needs=["UNSET_FOR_THIS_TEST"], side_effects=True)
    def payroll() -> None:
        """Pay."""

    for function in (balance, payroll):
        desk.tools.register(function)
    ann = as_user(desk, "ann", "editor")
    assert ann.tools.test("balance", {"on": "2027-01-01"}).result.data == {"user": "ann", "weekday": 5, "json": False}
    for wrong in ({"on": "soon"}, {"on": "2027-01-01", "caller": "boss"}):
        assert not ann.tools.test("balance", wrong).result.success
    with pytest.raises(InvalidInputError, match="UNSET_FOR_THIS_TEST"):
        desk.agents.create("pay", tools=["payroll"])
    with pytest.raises(InvalidInputError, match="docstring"):
        tool(name="silent")(lambda: None)


def test_tools_are_found_by_entry_point_and_a_broken_module_is_reported(make_desk, tmp_path, monkeypatch):
    source = 'from sopdesk import tool\n@tool\ndef {}() -> str:\n    """Hi."""\n    return "hi"\n'
    files = {
        "hr_plugin.py": source.format("greet"),
        "own.py": "import nothing_like_it",
        "clash.py": source.format("calculator"),
    }
    files |= {
        "hr-1.dist-info/METADATA": "Name: hr\nVersion: 1",
        "hr-1.dist-info/entry_points.txt": "[sopdesk.tools]\nhr = hr_plugin",
    }
    monkeypatch.syspath_prepend(write(tmp_path / "site", files))
    desk = make_desk(tool_modules=[str(tmp_path / "site" / name) for name in ("own.py", "clash.py")])
    groups = {group.name: group for group in desk.tools.list().items}
    assert desk.tools.test("greet").result.data == "hi"
    assert "nothing_like_it" in groups["own"].problem and "left out" in groups["clash"].problem
    write(tmp_path / "site", {"own.py": source.format("mended")})
    assert "mended" in desk.tools.refresh().model_dump_json()


def test_each_user_has_a_workspace_of_their_own(desk):
    ann, bo = as_user(desk, "ann", "editor"), as_user(desk, "bo", "editor")
    assert ann.tools.test("write_file", {"path": "/筆記\\a.txt", "content": "請假"}).result.success
    assert ann.tools.test("read_file", {"path": "筆記/a.txt"}).result.data["content"] == "請假"
    assert [each["path"] for each in ann.tools.test("list_files").result.data["files"]] == ["筆記/a.txt"]
    for path in ("筆記/a.txt", "../ann/筆記/a.txt", ""):
        assert not any(bo.tools.test(name, {"path": path}).result.success for name in ("read_file", "delete_file"))
    assert ann.tools.test("delete_file", {"path": "筆記/a.txt"}).result.success and ann.workspace.list().items == []


def test_an_attachment_is_read_in_its_conversation_by_its_user_alone(model_desk, make_desk, fake):
    desk = model_desk()
    ann = as_user(desk, "ann")
    filler = "".join(f"第{n}項 這是一般事項的說明。\n\n" for n in range(1000))
    contract = ann.attachments.add("合約.txt", f"{filler}試用期為三個月。\n\n{filler}".encode("big5"))
    read = call("analyze_text_file", attachment="合約.txt", question="試用期")
    fake.play(read, say("三個月。"), read, say("三個月。"), say("Hello."))
    first = ann.ask("試用期多久？", attachments=[contract.id])
    again = ann.ask("再看一次", conversation_id=first.conversation_id)
    assert all("試用期為三個月" in str(each.steps[0].result.data) and not each.warnings for each in (first, again))
    ann.ask("Hi")
    assert fake.requests[-1].tools == ["search_docs", "calculator"]
    with pytest.raises(NotFoundError):
        desk.ask("Hi", attachments=[contract.id])
    with pytest.raises(InvalidInputError, match=r"empty\.pdf"):
        ann.attachments.add("empty.pdf", b"")
    quoting = make_desk()
    assert "attachments_unread" in codes(
        quoting.ask("Hi", attachments=[quoting.attachments.add("a.txt", b"Hello.").id])
    )


def test_a_picture_goes_to_a_vision_model_or_else_to_ocr(desk, fake):
    picture, file = Image.new("RGB", (700, 140), "white"), io.BytesIO()
    ImageDraw.Draw(picture).text((20, 30), "Taxi fare 350", "black", ImageFont.load_default(60))
    picture.save(file, "PNG")
    receipt = [desk.attachments.add("receipt.png", file.getvalue()).id]
    desk.credentials.set("key", value=KEY)
    desk.models.set("eyes", "openai-compatible:vision", url=f"{fake.url}/v1", credential="key", vision=True)

    def read(**settings):
        return desk.tools.test(
            "analyze_image", {"attachment": "receipt.png"}, settings=settings, attachments=receipt
        ).result.data["text"]

    fake.play(say("A taxi receipt."), Reply(status=400))
    assert ("350" in read(), read(model="eyes"), "350" in read(model="eyes")) == (True, "A taxi receipt.", True)
    assert "data:image/jpeg;base64," in str(fake.requests[0].body)


@pytest.fixture
def imap():
    """pymap, a real IMAP server, with an empty mailbox in memory."""
    port = free_port()
    options = [
        "--no-tls",
        "--no-service",
        "admin",
        "--no-service",
        "managesieve",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    command = [sys.executable, "-c", "from pymap.main import main; main()", *options, "dict"]

    def is_up():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(is_up)
            yield {
                "imap_host": "127.0.0.1",
                "imap_port": port,
                "imap_security": "none",
                "imap_user": "demouser",
                "imap_password": "demopass",
            }
        finally:
            server.kill()


def test_mail_is_read_without_being_marked_and_only_by_its_groups(make_desk, imap):
    with imaplib.IMAP4("127.0.0.1", imap["imap_port"]) as client:
        client.login("demouser", "demopass")
        for subject, body, options in (
            ("請假申請", "我想請特休三天。", {"charset": "big5"}),
            ("Lunch", "<style>p{}</style><p>Noon.</p>", {"subtype": "html"}),
        ):
            mail = EmailMessage()
            mail["From"], mail["Subject"] = "ann@example.com", subject
            mail.set_content(body, cte="base64", **options)
            client.append("INBOX", None, None, mail.as_bytes())
    desk = make_desk(**imap, imap_groups="hr")

    def bodies(asker, **arguments):
        return [mail["body"] for mail in asker.tools.test("read_email", arguments).result.data["mails"]]

    assert bodies(as_user(desk, "ann", "editor", ["hr"])) == ["Noon.", "我想請特休三天。"]
    assert bodies(desk, matching="请假", unread_only=True) == ["我想請特休三天。"]
    with pytest.raises(NotFoundError):
        bodies(as_user(desk, "bo", "editor"))
    assert "cannot be read" in make_desk(**imap | {"imap_password": "wrong"}).tools.test("read_email").result.error
    with pytest.raises(ConflictError, match="SOPDESK_IMAP_HOST"):
        make_desk().tools.test("read_email")
