"""Lays out the quoted lines as an answer."""

import re
from collections.abc import Sequence

from sopdesk.answering.drafts import MARKER, NOT_FOUND_MARK
from sopdesk.answering.lines import Line, ranked_lines, whole_table
from sopdesk.answering.phrases import Phrases
from sopdesk.encoders.protocols import Reranker
from sopdesk.text.brackets import find_asked, select_brackets
from sopdesk.text.fold import fold
from sopdesk.text.markers import is_list_item
from sopdesk.text.quantities import find_quantities
from sopdesk.text.sections import HEADING_SEPARATOR, Section
from sopdesk.tools.builtin.search_docs import Found, FoundPassage

_MOST_LINES = 3
_PASSAGES_READ = 3
_MARGIN = 3.0  # a line that scores this far below the best is left out
_REFERS_BACK = re.compile(r"前[款項项目]|同上|\b(?:preceding|previous) (?:item|paragraph)")
_YEAR = re.compile(r"(?<!\d)(?:(?:19|20)\d\d(?!\d)|1[01]\d ?年)")  # Western, or of the Republic of China


def not_found(phrases: Phrases, note: str | None) -> str:
    return f"{NOT_FOUND_MARK}{phrases.not_found} {note or ''}".strip()


def quote(question: str, found: Found, reranker: Reranker, phrases: Phrases) -> str:
    passages = found.passages[:_PASSAGES_READ]
    sections = [Section((passage.section,), passage.text) for passage in passages]
    ranked = ranked_lines(question, sections, reranker, found.also_searched)
    choice = select_brackets(question, passages[0].text)
    if choice and not choice.held and not (ranked and ranked[0].is_bracket):
        # The rule is the right one, yet none of its lines applies. Showing a neighbouring bracket would mislead.
        lead_in = choice.others[0].lead_in
        shown = _laid_out([Line(0, lead_in)], passages) if lead_in else _source(passages[0])
        return f"{NOT_FOUND_MARK}{phrases.outside_brackets}\n\n{shown}"
    if not ranked:
        return not_found(phrases, found.note)
    opening = f"{not_found(phrases, None)} {phrases.nearest}" if found.weak else phrases.quoting
    best = _best(ranked)
    if best[0].passage and not choice and (table := whole_table(question, found.also_searched, sections[0])):
        return f"{opening}\n\n{_laid_out(table, passages)}"
    caution = f"\n\n{phrases.unmatched}" if _may_be_the_wrong_case(question, best[0], ranked) else ""
    return f"{opening}\n\n{_laid_out(_after_what_they_refer_to(best, passages), passages)}{caution}"


def _may_be_the_wrong_case(question: str, chosen: Line, ranked: Sequence[Line]) -> bool:
    """The question gives a figure or a date, yet the line was picked from a list of figures by its words alone."""
    if chosen.is_bracket or not (find_asked(question) or _YEAR.search(fold(question))):
        return False
    listed = [line for line in ranked if line.passage == chosen.passage and line.lead_in == chosen.lead_in]
    cases = [line for line in listed if (line.lead_in or is_list_item(line.text)) and find_quantities(line.text)]
    return chosen in cases and len(cases) > 1


def _best(ranked: Sequence[Line]) -> list[Line]:
    """A bracket that holds the question's quantity is the answer, and only a better line is shown after it."""
    top = ranked[0]
    close = [line for line in ranked if line.score >= top.score - _MARGIN]
    brackets = [line for line in close if line.is_bracket and line.passage == top.passage]
    return ([*brackets, *close[: close.index(brackets[0])]] if brackets else close)[:_MOST_LINES]


def _after_what_they_refer_to(lines: Sequence[Line], passages: Sequence[FoundPassage]) -> list[Line]:
    """Best first, except that "as in the item above" follows the item above."""
    ordered: list[Line] = []
    for line in lines:
        text = passages[line.passage].text
        referring = (
            at
            for at, each in enumerate(ordered)
            if each.passage == line.passage and _REFERS_BACK.search(each.text) and f"{line.text}\n{each.text}" in text
        )
        ordered.insert(next(referring, len(ordered)), line)
    return ordered


def _laid_out(lines: Sequence[Line], passages: Sequence[FoundPassage]) -> str:
    blocks = []
    for previous, line in zip([None, *lines], lines, strict=False):
        passage = passages[line.passage]
        is_new_source = previous is None or previous.passage != line.passage
        shows_lead_in = line.lead_in and line.lead_in not in line.text
        shows_lead_in = shows_lead_in and (previous is None or is_new_source or previous.lead_in != line.lead_in)
        heading = [_source(passage)] if is_new_source else []
        lead_in = [f"> {_as_text(line.lead_in or '')}"] if shows_lead_in else []
        blocks.append("\n".join([*heading, *lead_in, f"> {_as_text(line.text)} [{passage.n}]"]))
    return "\n\n".join(blocks)


def _source(passage: FoundPassage) -> str:
    headings = passage.section.split(HEADING_SEPARATOR)
    return _as_text(HEADING_SEPARATOR.join(dict.fromkeys([headings[0], headings[-1]])) or passage.document)


def _as_text(text: str) -> str:
    """A document's own [1] must not read as a citation."""
    return MARKER.sub(lambda marker: f"［{marker[1]}］", text).replace(NOT_FOUND_MARK, "［not_found］")
