"""Builds small files for the readers, and shows a reading as plain lines."""

import io
import zipfile

from sopdesk.parsing.blocks import Heading, Table
from sopdesk.parsing.readers import read
from sopdesk.read_limits import ReadLimits

RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    f'xmlns:r="{RELATIONSHIPS}"'
)


def reading(data, name, charset=None, **limits):
    return read(data.encode() if isinstance(data, str) else data, name, ReadLimits(**limits), charset)


def lines(data, name, charset=None):
    """Headings as "# text", paragraphs as text, and each table row as a tuple."""
    shown = []
    for block in reading(data, name, charset).blocks:
        if isinstance(block, Table):
            shown += block.rows
        else:
            shown.append(f"{'#' * block.level} {block.text}" if isinstance(block, Heading) else block.text)
    return shown


def saved(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def zipped(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def docx(body, **parts):
    """Each further part is named for its relationship's type, which is also its id."""
    links = "".join(f'<Relationship Id="{kind}" Type="{RELATIONSHIPS}/{kind}" Target="{kind}.xml"/>' for kind in parts)
    return zipped(
        {
            "word/document.xml": f"<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>",
            "word/_rels/document.xml.rels": f"<Relationships>{links}</Relationships>",
            **{
                f"word/{kind}.xml": xml if kind == "aFChunk" else f"<w:{kind} {NAMESPACES}>{xml}</w:{kind}>"
                for kind, xml in parts.items()
            },
        }
    )


def run(text, settings=""):
    return f"<w:r><w:rPr>{settings}</w:rPr><w:t>{text}</w:t></w:r>"


def para(content, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{content if content.startswith('<') else run(content)}</w:p>"
