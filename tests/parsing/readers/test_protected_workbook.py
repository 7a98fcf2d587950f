import io
import struct
from hashlib import md5

import olefile
import openpyxl
import pytest

from sopdesk.errors import UnreadableDocumentError
from sopdesk.parsing.readers.libreoffice import convert
from tests.parsing.readers.office_files import lines, saved
from tests.support.programs import require_program

BEGIN, PASSWORD, AUTHOR, INTERFACE, SHEET = 0x0809, 0x002F, 0x005C, 0x00E1, 0x0085


def key_stream(secret, block):
    """RC4, with a new key for every 1,024 bytes."""
    key, state, j = md5(secret + struct.pack("<I", block)).digest(), list(range(256)), 0
    for i in range(256):
        j = (j + state[i] + key[i % 16]) % 256
        state[i], state[j] = state[j], state[i]
    j = 0
    for i in (step % 256 for step in range(1, 1025)):
        j = (j + state[i]) % 256
        state[i], state[j] = state[j], state[i]
        yield state[(state[i] + state[j]) % 256]


def masked(data, mask):
    return bytes(one ^ other for one, other in zip(data, mask, strict=False))


def encrypted(workbook, password):
    """The password's record takes its room from the author's, so that nothing else moves."""
    file, salt = io.BytesIO(workbook), bytes(range(16))
    secret = md5((md5(password.encode("utf-16-le")).digest()[:5] + salt) * 16).digest()[:5]
    proof = struct.pack("<HHH", 1, 1, 1) + salt + masked(salt + md5(salt).digest(), key_stream(secret, 0))
    with olefile.OleFileIO(file, write_mode=True) as container:
        plain, stream = io.BytesIO(container.openstream("Workbook").read()), b""
        mask = [byte for block in range(len(plain.getvalue()) // 1024 + 1) for byte in key_stream(secret, block)]
        while head := plain.read(4):
            kind, length = struct.unpack("<HH", head)
            body = plain.read(length)[: -len(proof) - 4 if kind == AUTHOR else None]
            clear = {BEGIN: length, INTERFACE: length, SHEET: 4}.get(kind, 0)
            stream += struct.pack("<HH", kind, len(body)) + body[:clear]
            stream += masked(body[clear:], mask[len(stream) :])
            if len(stream) == 4 + length:
                stream += struct.pack("<HH", PASSWORD, len(proof)) + proof
        container.write_stream("Workbook", stream)
        return file.getvalue()


def test_the_built_in_password_opens_and_any_other_is_named():
    require_program("soffice")
    book = openpyxl.Workbook()
    book.active.append(["Ten days"])
    workbook = convert(saved(book), "xlsx", "xls", 120)
    assert lines(encrypted(workbook, "VelvetSweatshop"), "a.xls") == ["Ten days"]
    with pytest.raises(UnreadableDocumentError, match="password"):
        lines(encrypted(workbook, "secret"), "a.xls")
