"""An answer as HTML. No tag, picture or script that a model or a document wrote comes through as one."""

import re
from collections.abc import Collection, Sequence
from functools import cache, partial
from itertools import groupby
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from sopdesk.api.console.lines_html import is_row, linked, row_html, table_html
from sopdesk.retrieval.results import Notice
from sopdesk.text.sections import TABLE_RULE
from sopdesk.text.tables import CELL_BORDER

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

_MARKER = re.compile(r"\[(\d{1,3})\]")
_BOLD = re.compile(r"(?<![\d)])\*\*(?=[^\s*])((?:(?!\*\*).){1,500})(?<=\S)\*\*(?!(?<=\d\*\*)\d)")
_QUOTED_LINE = re.compile(r"> (.*?)((?: ?\[\d{1,3}\])*)")
NUMERALS = "零〇一二兩两三四五六七八九十百千萬万"
_DIGITS = rf"\d{NUMERALS}"
_NUMBER = re.compile(rf"[{_DIGITS}]+(?:[.,]\d+)*")
# Before a figure, these signs are arithmetic, and Markdown would take them for a quotation or a bullet.
_WORD_JOINER = "\u2060"
_FIGURE = rf"(?:[A-Z]{{0,3}}[$¥￥€£] ?)?[{_DIGITS}](?![{_DIGITS}.]*[.、)] ?\D)"  # and not the number of an item
_COMPARISON = re.compile(rf"^([ \t>]*(?:(?:[-*+]|\d+[.)]) +)*)(?=>=|> ?{_FIGURE})", re.MULTILINE)
_SUM, _OPERATOR = (re.compile(rf"^( *)(?={sign} \D{{0,3}}\d)", re.MULTILINE) for sign in ("[+=]", "[-+*]"))
_WRITTEN = re.compile("“([^”]+)”")


def answer_html(text: str, is_quoted: bool = False, cited: int = 0, warnings: Sequence[Notice] = ()) -> Markup:
    """The markers from 1 to `cited` become buttons, and the figures that failed their check are marked."""
    faults = (each.message for each in warnings if each.code in ("unsupported_figure", "wrong_bracket"))
    figures = {found[1] for found in map(_WRITTEN.search, faults) if found}
    numbers = {each: next(iter(_NUMBER.findall(each)), each) for each in figures}
    figures |= {number for each, number in numbers.items() if f"{number}**" in text or each not in text}  # **25** days
    inline = partial(_inline, cited=cited, unchecked=figures)
    if is_quoted:
        return _quoted(text, inline)
    text = _COMPARISON.sub(rf"\1{_WORD_JOINER}", text)
    if _SUM.search(text):  # then a hyphen or an asterisk before a figure is no bullet either
        text = _OPERATOR.sub(rf"\1{_WORD_JOINER}", text)
    markdown = _markdown(with_tables=not _would_lose_cells(text))
    return Markup(markdown.render(text, {"inline": inline}).replace(_WORD_JOINER, ""))


def verified_html(text: str, cited: int) -> Markup:
    """What a person typed is not Markdown, so each line stands as it is."""
    return Markup('<p class="plain">{}</p>').format(_inline(text, cited, ()))


def _would_lose_cells(text: str) -> bool:
    """Markdown drops the cells for which the header has no column."""
    if "|" not in text:  # this runs at each redraw of a stream, and most answers have no table
        return False
    lines, columns = re.split(r"\r\n?|\n", text), 0
    for token in _markdown(with_tables=True).parse(text):
        columns = 0 if token.type == "table_open" else columns + (token.type == "th_open")
        if token.type == "tr_open" and columns and token.map:
            row = lines[token.map[0]].strip("> \t").removeprefix("|").removesuffix("|")
            if len(CELL_BORDER.split(row)) > columns:
                return True
    return False


def _inline(text: str, cited: int, unchecked: Collection[str]) -> Markup:
    figures = "".join(f"|{_whole(each)}" for each in sorted(unchecked, key=len, reverse=True))
    parts, position = [], 0
    for found in re.finditer(_MARKER.pattern + figures, text):
        if found[1] is None:
            shown = Markup('<mark class="unchecked">{}</mark>').format(found[0])
        elif 1 <= int(found[1]) <= cited:
            shown = Markup('<button type="button" class="cite" data-cite="{0}">[{0}]</button>').format(int(found[1]))
        else:
            continue
        parts += [linked(text[position : found.start()]), shown]
        position = found.end()
    return Markup("").join([*parts, linked(text[position:])])


def _whole(figure: str) -> str:
    """A pattern that finds no 3 in 13 or 3.5, and no 四日 in 十四日."""
    before = f"(?<![{NUMERALS}])" if figure[0] in NUMERALS else r"(?<!\d)(?<!\d[.,])"
    after = f"(?![{NUMERALS}])" if figure[-1] in NUMERALS else r"(?![.,]?\d)" if figure[-1].isdigit() else ""
    return before + re.escape(figure) + after


def _quoted(text: str, inline: Any) -> Markup:
    """The quoting answerer copies lines, which Markdown would renumber or strip of their asterisks."""
    parts = []
    for is_quote, run in groupby(filter(str.strip, text.splitlines()), lambda line: line.startswith("> ")):
        if not is_quote:
            parts += [Markup("<p>{}</p>").format(inline(line)) for line in run]
            continue
        lines = [found for found in map(_QUOTED_LINE.fullmatch, run) if found and not TABLE_RULE.fullmatch(found[1])]
        inside = []
        for are_rows, alike in groupby(lines, lambda line: is_row(line[1])):
            if are_rows:
                inside.append(table_html([row_html(each[1], not each[2], inline, inline(each[2])) for each in alike]))
            else:
                inside += [Markup("<p>{}</p>").format(inline(each[1] + each[2])) for each in alike]
        parts.append(Markup("<blockquote>{}</blockquote>").format(Markup("").join(inside)))
    return Markup("").join(parts)


@cache
def _markdown(with_tables: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table"] if with_tables else [])
    markdown.disable(["image", "reference", "lheading", "emphasis"])
    markdown.validateLink = lambda url: url.lower().startswith(("https://", "http://", "mailto:"))  # type: ignore[method-assign]
    markdown.inline.ruler.before("link", "marker", _marker)
    markdown.inline.ruler.before("link", "bold", _bold)
    rules = {
        "text": lambda token, env: env["inline"](token.content),
        "code_inline": lambda token, env: Markup("<code>{}</code>").format(env["inline"](token.content)),
        "code_block": _code,
        "fence": _code,
        "heading_open": lambda token, env: "<p><strong>",
        "heading_close": lambda token, env: "</strong></p>",
        "table_open": lambda token, env: '<div class="scrolls" tabindex="0"><table>',
        "table_close": lambda token, env: "</table></div>",
        "th_open": lambda token, env: "<th>",  # without the inline style, which the page's policy forbids
        "td_open": lambda token, env: "<td>",
        "list_item_open": lambda token, env: f'<li value="{int(token.info)}">' if token.info else "<li>",
        "link_open": _link,
    }
    for name, rule in rules.items():
        markdown.add_render_rule(name, lambda _, tokens, at, __, env, rule=rule: str(rule(tokens[at], env)))
    return markdown


def _marker(state: "StateInline", silent: bool) -> bool:
    """So that "[1](article 5)" stays a citation, and is no link."""
    if found := _MARKER.match(state.src, state.pos, state.posMax):
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return bool(found)


def _bold(state: "StateInline", silent: bool) -> bool:
    """Markdown's own emphasis turns 1000*3*2 into 100032, and fails beside Chinese punctuation."""
    if found := _BOLD.match(state.src, state.pos, state.posMax):
        if not silent:
            state.push("strong_open", "strong", 1)
            state.push("text", "", 0).content = found[1]
            state.push("strong_close", "strong", -1)
        state.pos = found.end()
    return bool(found)


def _code(token: "Token", env: Any) -> str:
    opening = "" if re.fullmatch(r"[a-z]*", token.info.strip()) else f"{token.info}\n"  # more than a language's name
    return Markup("<pre>{}</pre>").format(env["inline"](opening + token.content))


def _link(token: "Token", _env: object) -> str:
    return Markup('<a href="{0}" title="{0}" target="_blank" rel="noopener noreferrer">').format(token.attrGet("href"))
