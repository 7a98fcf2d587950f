"""Markdown is rendered and read as HTML, after mending the places where rendering would lose or change text."""

import re
from itertools import pairwise

from lxml.html.defs import tags as html_tags
from markdown_it import MarkdownIt
from markdown_it.token import Token

from sopdesk.errors import UnreadableDocumentError
from sopdesk.parsing.blocks import Reading
from sopdesk.parsing.readers.html import fragment_blocks
from sopdesk.parsing.readers.wrapping import NARROWEST_MARGIN, joints

_MAX_NESTING = 100
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n((?:[\w\"'#].*\n)(?:.*\n){0,200}?)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)")
_FIELD = re.compile(r"^([\w -]{1,40}?) ?[:=][ \t]*(.*)$", re.MULTILINE)
_EDITION_FIELD = re.compile(r"version|revis|date|effective|updated|版|日期|生效", re.IGNORECASE)
_TIGHT_HEADING = re.compile(r"^(#{2,6}(?=[^\s#])|#(?=[^\x00-\x7f]))", re.MULTILINE)
_NOT_A_LINK_TARGET = re.compile(
    r"^( {0,3})(?=\[[^\]\n]{1,200}\]:(?!\s{0,8}(?:<|[/#.]|\w+:\S|[!-~]+\.\w)))", re.MULTILINE
)
_TAG_NAME = re.compile(r"</?([A-Za-z][\w:-]*)")
_KNOWN_TAGS = (html_tags | {"mark", "details", "summary", "main"}) - {"title", "textarea"}
_STRAY_BOLD = re.compile(r"\*\*(?=[^\s*])([^*]{1,300})\*\*")


def read_markdown(text: str) -> Reading:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").lstrip("\n")
    title, text = _take_front_matter(text)
    text = _NOT_A_LINK_TARGET.sub(r"\1\\", _TIGHT_HEADING.sub(r"\1 ", _widen_table_headers(text)))
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING}).enable("table")
    tokens = parser.parse(text)
    if any(token.level >= _MAX_NESTING - 1 for token in tokens):
        raise UnreadableDocumentError(f"its lists or quotes are nested more than {_MAX_NESTING // 2 - 1} levels deep")
    _keep_item_numbers(tokens)
    for token in tokens:
        if token.type == "html_block" and _is_placeholder(token.content):
            token.type, token.tag = "code_block", "code"
        elif token.children:
            _keep_literals(token.children)
            _settle_line_breaks(token.children)
    return Reading(tuple(fragment_blocks(parser.renderer.render(tokens, parser.options, {}))), title)


def _take_front_matter(text: str) -> tuple[str | None, str]:
    """The title, and the text with only those fields that tell which edition it is."""
    match = _FRONT_MATTER.match(text)
    if not match or not _FIELD.match(match[2].lstrip("# ")):
        return None, text
    fields = {key.lower(): value.strip().strip("\"'") for key, value in _FIELD.findall(match[2])}
    kept = "".join(f"{key}: {value}\n\n" for key, value in fields.items() if value and _EDITION_FIELD.search(key))
    return fields.get("title", "").strip("|>-") or None, kept + text[match.end() :]


def _widen_table_headers(text: str) -> str:
    """Markdown drops the cells for which the header has no column."""
    lines = text.split("\n")

    def columns(line: str) -> int:
        return line.strip().replace("\\|", "").removeprefix("|").removesuffix("|").count("|") + 1

    end = 1
    for index in range(1, len(lines)):
        if index >= end and len(lines[index]) < 2000 and "|" in lines[index - 1] and _is_delimiter(lines[index]):
            end = next((n for n in range(index, len(lines)) if "|" not in lines[n]), len(lines))
            width = max(map(columns, lines[index - 1 : end]))
            for row, filler in ((index - 1, " |"), (index, "-|")):
                lines[row] = lines[row].rstrip().removesuffix("|") + "|" + filler * (width - columns(lines[row]))
    return "\n".join(lines)


def _is_delimiter(line: str) -> bool:
    return "|" in line and "-" in line and not line.strip("|-: \t")


def _is_placeholder(markup: str) -> bool:
    """Such as <your name>, which is text and not a tag."""
    name = _TAG_NAME.match(markup.lstrip())
    return bool(name and name[1].lower() not in _KNOWN_TAGS)


def _keep_item_numbers(tokens: list[Token]) -> None:
    """People cite the number they typed, unless they left the counting to Markdown (1. 1. 1.)."""
    last: list[int] = []
    for token in tokens:
        if token.type == "ordered_list_open":
            last.append(-1)
        elif token.type == "ordered_list_close":
            last.pop()
        elif token.type == "list_item_open" and token.info:
            last[-1] = max(int(token.info), last[-1] + 1)
            token.attrSet("value", last[-1])


def _keep_literals(tokens: list[Token]) -> None:
    opened: list[int] = []
    for index, token in enumerate(tokens):
        if token.type == "html_inline" and _is_placeholder(token.content):
            token.type = "text"
        elif token.type == "text":
            # CommonMark does not see bold that ends in Chinese punctuation.
            token.content = _STRAY_BOLD.sub(r"\1", token.content)
        elif token.type == "em_open":
            opened.append(index)
        elif token.type == "em_close" and _is_multiplication(tokens, start := opened.pop(), index):
            for sign in (tokens[start], token):
                sign.type, sign.content = "text", sign.markup


def _is_multiplication(tokens: list[Token], start: int, end: int) -> bool:
    """時薪*1.34*2 must not become 時薪1.342."""
    if start == 0 or end + 1 == len(tokens):
        return False
    before, after = tokens[start - 1].content[-1:], tokens[end + 1].content[:1]
    inside = tokens[start + 1].content[:1] + tokens[end - 1].content[-1:]
    has_operands = (before.isalnum() or before in tuple(")）%")) and (after.isalnum() or after in tuple("(（"))
    return has_operands and any(character.isdigit() for character in before + inside + after)


def _settle_line_breaks(tokens: list[Token]) -> None:
    breaks = [index for index, token in enumerate(tokens) if token.type in ("softbreak", "hardbreak")]
    lines = [
        "".join(token.content for token in tokens[start + 1 : end] if token.type in ("text", "code_inline"))
        for start, end in pairwise([-1, *breaks, len(tokens)])
    ]
    for index, joint in zip(breaks, joints(lines, NARROWEST_MARGIN, wraps_anywhere=True), strict=True):
        if joint == "\n":
            tokens[index].type = "hardbreak"
        elif tokens[index].type == "softbreak":
            tokens[index].type, tokens[index].content = "text", joint
