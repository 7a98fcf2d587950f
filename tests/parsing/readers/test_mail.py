import base64
from contextlib import suppress
from email.message import EmailMessage

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sopdesk.errors import InvalidInputError, UnreadableDocumentError
from tests.parsing.readers.office_files import docx, lines, para, reading, zipped
from tests.parsing.readers.outlook_files import msg

HEAD = ["# 停班通知", "From: 人資部 <hr@example.com>", "Date: 2026-07-06 09:00 +0800"]
TABLE = "<p>津貼如下。</p><table><tr><th>班別</th><th>金額</th></tr><tr><td>夜班</td><td>300</td></tr></table>"


def mail(body="停班日不扣薪。", subject="停班通知", **options):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "人資部 <hr@example.com>", "amy@example.com", subject
    message["Date"] = "Mon, 06 Jul 2026 09:00:00 +0800"
    message.set_content(body, **options)
    return message


@pytest.mark.parametrize("name", ["a.eml", "a.txt", "download"])
@pytest.mark.parametrize(
    "options", [{"cte": "base64"}, {"cte": "quoted-printable"}, {"charset": "big5", "cte": "8bit"}]
)
def test_subject_sender_date_and_body(name, options):
    assert lines(mail(**options).as_bytes(), name) == [*HEAD, "停班日不扣薪。"]


def test_a_charset_that_is_misstated_or_missing():
    subject, body = "關於颱風假的通知", "颱風停班日不扣薪，也不必補班。"
    word = base64.b64encode(subject.encode("gbk")).decode()
    misstated = f"From: a@example.com\nSubject: =?gb2312?B?{word}?=\nContent-Type: text/plain; charset=gb2312\n\n{body}"
    for data in (misstated.encode("gbk"), f"From: a@example.com\nSubject: {subject}\n\n{body}".encode("big5")):
        assert lines(data, "a.eml") == [f"# {subject}", "From: a@example.com", body]


def test_the_html_form_is_read_once_with_attachments_and_forwarded_mail():
    message = mail("津貼如下。 夜班 300")
    message.add_alternative(TABLE, subtype="html")
    message.get_payload(1).add_related(
        b"GIF89a", "image", "gif", cid="<logo>", filename="logo.gif", disposition="inline"
    )
    message.add_attachment(docx(para("請假須先申請。")), "application", "octet-stream", filename="請假辦法.docx")
    message.add_attachment(b"MZ", "application", "octet-stream", filename="setup.exe")
    message.add_attachment(mail("舊的通知。", "轉寄"))
    found = lines(message.as_bytes(), "a.eml")
    assert found[:8] == [*HEAD, "津貼如下。", ("班別", "金額"), ("夜班", "300"), "## 請假辦法.docx", "請假須先申請。"]
    assert found[-1] == "舊的通知。"
    assert reading(message.as_bytes(), "a.eml").warnings == (
        "setup.exe was not read: it is not a type that sopdesk reads",
    )


def test_a_memo_is_no_mail():
    assert "To: All staff" in " ".join(lines("From: HR\nTo: All staff\nSubject: Leave\n\nTen days.", "memo.txt"))


@pytest.mark.parametrize("name", ["a.msg", "a.doc"])
def test_an_outlook_file(name):
    attachments = [("請假辦法.docx", docx(para("請假須先申請。"))), ("big.txt", b"Ten days. " * 600)]
    found = lines(msg("停班通知", "人資部", "停班日不扣薪。", attachments=attachments), name)
    assert found[:4] == ["# 停班通知", "From: 人資部", "Date: 2026-07-06 01:00 UTC", "停班日不扣薪。"]
    assert found[4:7] == ["## 請假辦法.docx", "請假須先申請。", "## big.txt"] and found[7].count("Ten days.") == 600
    assert ("夜班", "300") in lines(msg("津貼", "人資部", "夜班 300", html=TABLE.encode("big5")), name)


def test_what_cannot_be_read_says_why():
    sealed = "From: a@example.com\nSubject: Pay\nContent-Type: application/pkcs7-mime\n\nMIAG"
    with pytest.raises(UnreadableDocumentError, match="encrypted"):
        reading(sealed, "a.eml")
    message = mail()
    for level in range(5):
        (outer := mail(f"Level {level}.")).add_attachment(message)
        message = outer
    assert "nested more than 3 deep" in reading(message.as_bytes(), "a.eml").warnings[0]
    assert "end is missing" in reading(message.as_bytes()[:-300], "a.eml").warnings[0]


sentences = st.text("請假規定員工每年薪資加班 Leavdys", min_size=8, max_size=120).map(
    lambda text: f"規定{' '.join(text.split())}。"
)


@settings(derandomize=True, max_examples=40)
@given(
    sentences, sentences, st.sampled_from(["base64", "quoted-printable", "8bit"]), st.sampled_from(["utf-8", "gb18030"])
)
def test_any_subject_and_body_come_back(subject, body, cte, charset):
    data = mail(body, subject, cte=cte, charset=charset).as_bytes()
    for found in (
        lines(data, "a.eml"),
        lines(data.replace(b"\n", b"\r\n"), "a.eml"),
        lines(msg(subject, "HR", body), "a.msg"),
    ):
        assert (found[0].replace(" ", ""), found[-1]) == (f"#{subject}".replace(" ", ""), body)


@settings(derandomize=True, max_examples=120)
@given(st.sampled_from(["a.eml", "a.msg", "a.zip"]), st.integers(0, 5000), st.integers(0, 40), st.binary(max_size=8))
def test_a_damaged_file_is_read_or_refused_with_a_reason(name, at, cut, added):
    (message := mail()).add_attachment(zipped({"a.txt": "Ten days."}), "application", "zip", filename="a.zip")
    data = {
        "a.eml": message.as_bytes(),
        "a.msg": msg("S", "HR", "Ten days."),
        "a.zip": zipped({"a.eml": message.as_bytes()}),
    }[name]
    at %= len(data)
    with suppress(InvalidInputError):
        assert reading(data[:at] + added + data[at + cut :], name).blocks
