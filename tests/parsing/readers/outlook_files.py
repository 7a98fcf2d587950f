"""Writes Outlook .msg files, which no library does: a compound file with one stream for each property."""

import struct

_FREE, _END, _FAT = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD
_SMALL = 4096  # a shorter stream lies in the mini stream, in sectors of 64 bytes


def msg(subject, sender, body, html=None, attachments=()):
    sent = struct.pack("<Q", (1_783_299_600 + 11_644_473_600) * 10**7)  # 2026-07-06 01:00 UTC
    own = {0x0037: subject, 0x0C1A: sender, 0x0042: sender, 0x1000: body, 0x001A: "IPM.Note"}
    tree = _properties(own | ({0x1013: html} if html else {}), 32, struct.pack("<HHI", 0x40, 0x39, 6) + sent)
    for n, (name, data) in enumerate(attachments):
        tree[f"__attach_version1.0_#{n:08X}"] = _properties({0x3707: name, 0x3701: data}, 8)
    return _compound(tree)


def _properties(values, header, fixed=b""):
    streams, listed = {}, bytes(header) + fixed
    for number, value in values.items():
        kind, data = (0x1F, value.encode("utf-16-le")) if isinstance(value, str) else (0x102, value)
        streams[f"__substg1.0_{number:04X}{kind:04X}"] = data
        listed += struct.pack("<HHIQ", kind, number, 6, len(data))
    return streams | {"__properties_version1.0": listed}


def _compound(tree):
    sectors, fat, mini, mini_fat, entries = bytearray(), [], bytearray(), [], []

    def store(data, area=sectors, table=fat, size=512):
        start, count = len(table), -(-len(data) // size)
        area += data.ljust(count * size, b"\0")
        table += [*range(start + 1, start + count), _END][:count]
        return start if count else _END

    def add(name, content):
        entries.append(entry := {"name": name, "right": _FREE, "child": _FREE, "start": 0, "size": 0, "kind": 1})
        number = len(entries) - 1
        if isinstance(content, dict):
            children = [add(*each) for each in content.items()]
            entry["child"] = children[0]
            for one, following in zip(children, children[1:], strict=False):  # noqa: RUF007
                entries[one]["right"] = following
        else:
            start = store(content, mini, mini_fat, 64) if len(content) < _SMALL else store(content)
            entry |= {"kind": 2, "start": start, "size": len(content)}
        return number

    def packed(numbers):
        return struct.pack(f"<{len(numbers)}I", *numbers).ljust(-(-len(numbers) // 128) * 512, b"\xff")

    add("Root Entry", tree)
    entries[0] |= {"kind": 5, "start": store(bytes(mini)), "size": len(mini)}
    mini_fat_at = store(packed(mini_fat))
    rows = (
        struct.pack(
            "<64sHBBIII36xIQ",
            e["name"].encode("utf-16-le"),
            2 * len(e["name"]) + 2,
            e["kind"],
            1,
            _FREE,
            e["right"],
            e["child"],
            e["start"],
            e["size"],
        )
        for e in entries
    )
    directory_at, fat_at, count = store(b"".join(rows)), len(fat), len(fat) // 127 + 1
    counts = count, directory_at, 0, _SMALL, mini_fat_at, -(-len(mini_fat) // 128), _END, 0
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H10x8I", 62, 3, 0xFFFE, 9, 6, *counts)
    return (header + packed(range(fat_at, fat_at + count)))[:512] + sectors + packed([*fat, *[_FAT] * count])
