"""Lays out what a search found as an answer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from sopdesk.answering.applied import notes_on
from sopdesk.answering.drafts import Cited, Draft, as_text
from sopdesk.answering.evidence import Evidence
from sopdesk.answering.phrases import Phrases
from sopdesk.retrieval.results import Dispute, Finding, Passage, Quote
from sopdesk.text.sections import HEADING_SEPARATOR, TABLE_RULE, full_title
from sopdesk.text.tables import cells_of, row_of


def not_found(phrases: Phrases, note: str | None = None, confidence: float | None = None) -> Draft:
    return Draft(f"{phrases.not_found} {note or ''}".strip(), says_not_found=True, confidence=confidence)


def laid_out(finding: Finding, evidence: Evidence, phrases: Phrases, note: str | None = None) -> Draft:
    _number(finding.quotes, evidence)
    if finding.verdict == "not_found":
        return not_found(phrases, note, finding.confidence)
    if finding.verdict == "outside_brackets":
        return _outside_brackets(finding.quotes[0], phrases)
    is_unsure = finding.verdict == "unsure"
    opening = Draft(
        phrases.unsure if is_unsure else phrases.quoting, confidence=finding.confidence, is_unsure=is_unsure
    )
    return as_applied(with_quotes(opening, finding, evidence, phrases), finding, evidence, phrases)


def with_quotes(draft: Draft, finding: Finding, evidence: Evidence, phrases: Phrases) -> Draft:
    _number(finding.quotes, evidence)
    cited = [*draft.cited]
    parts = [draft.text, *_blocks(finding.quotes, phrases, cited, bool(finding.standing))]
    if finding.sections_left_out:
        document = as_text(finding.quotes[0].passage.document)
        parts.append(phrases.more_sections.format(count=finding.sections_left_out, place=document))
    if finding.lists_cases:
        parts.append(phrases.unmatched)
    return replace(draft, text="\n\n".join(parts), cited=tuple(cited))


def as_applied(draft: Draft, finding: Finding, evidence: Evidence, phrases: Phrases) -> Draft:
    """With what disagrees, the rules for other people, and what was assumed."""
    _number(finding.beside, evidence)
    cited, notes = [*draft.cited], " ".join(notes_on(finding, phrases))
    text = "\n\n".join([draft.text, *_blocks(finding.beside, phrases, cited, says_whose=True)])
    # The general rule's conflicts are nothing to those who have their own.
    theirs = {each.passage.document_id for each in finding.beside if finding.standing == "own"}
    disputes = [each for each in (*finding.disputes, *evidence.disputes) if each.document_id not in theirs]
    draft = with_conflicts(replace(draft, text=text, cited=tuple(cited)), disputes, evidence, phrases)
    return replace(draft, text=f"{draft.text}\n\n{as_text(notes)}") if notes else draft


def with_conflicts(draft: Draft, disputes: Sequence[Dispute], evidence: Evidence, phrases: Phrases) -> Draft:
    """Both sides are quoted, unless the answer has them word for word already."""
    quotes, concerned = (
        list[Quote](),
        [(d, c) for d in disputes for c in draft.cited if not d.is_overruled and c.rests_on(d)],
    )
    for dispute, own in concerned:
        for quote in (Quote(passage=own.passage, text=dispute.text), dispute.other):
            is_shown = quote.text in draft.text or any(quote.text == each.text for each in quotes)
            if not is_shown and quote.text in quote.passage.text:
                evidence.number(quote.passage)
                quotes.append(quote)
    if not concerned:
        return draft
    cited = [*draft.cited]
    # In one block with the other side, so that it goes when that document does.
    text = "\n".join([f"{draft.text}\n\n{phrases.conflict}", "\n\n".join(_blocks(quotes, phrases, cited))]).rstrip()
    return replace(draft, text=text, cited=tuple(cited), is_disputed=True)


def _number(quotes: Sequence[Quote], evidence: Evidence) -> None:
    for quote in quotes:  # it may lie outside the passages that the search returned
        evidence.number(quote.passage)


def _outside_brackets(quote: Quote, phrases: Phrases) -> Draft:
    is_citable = quote.lead_in and quote.lead_in in quote.passage.text
    lead_in = f"\n> {as_text(quote.lead_in or '')} [1]" if is_citable else ""
    cited = (Cited(quote.passage, quote.lead_in),) if is_citable else ()
    return Draft(f"{phrases.outside_brackets}\n\n{_source(quote.passage)}{lead_in}", cited, says_not_found=True)


def _blocks(quotes: Sequence[Quote], phrases: Phrases, cited: list[Cited], says_whose: bool = False) -> Iterator[str]:
    """One for each source. What they cite is added to `cited`."""
    for source, alike in groupby(
        quotes, lambda each: _source(each.passage) + _whose(each.passage, phrases, says_whose)
    ):
        lines, shown = [source], set[str | None]()
        for quote in alike:
            if quote.lead_in and quote.lead_in not in shown and quote.lead_in not in quote.text:
                lines.append(f"> {_shown(quote.lead_in, quote)}")
            shown |= {quote.lead_in, *quote.text.split("\n")}
            lines += _quoted(quote, cited)
            if quote.lines_left_out:
                place = as_text(quote.passage.in_words())
                lines.append("\n" + phrases.more_lines.format(count=quote.lines_left_out, place=place))
        yield "\n".join(lines)


def _quoted(quote: Quote, cited: list[Cited]) -> Iterator[str]:
    """Each line is a citation of its own, with its own page. A table's header is none."""
    lines = quote.text.split("\n")
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        if TABLE_RULE.fullmatch(below) and len(lines) > 2:
            yield f"> {as_text(line)}"
        elif not TABLE_RULE.fullmatch(line):
            cited.append(Cited(quote.passage, line))
            yield f"> {_shown(line, quote)} [{len(cited)}]"


def _shown(line: str, quote: Quote) -> str:
    """Of a table whose brackets run along its header, only the asker's column. The citation has the whole row."""
    if quote.columns and line.startswith("|"):
        line = row_of(cell for at, cell in enumerate(cells_of(line)) if at in (0, *quote.columns))
    return as_text(line)


def _whose(passage: Passage, phrases: Phrases, even_if_general: bool) -> str:
    if passage.applies_to:
        return phrases.for_groups.format(groups=", ".join(passage.applies_to))
    return phrases.for_everyone if even_if_general else ""


def _source(passage: Passage) -> str:
    """With the file's name where the title does not say it, since that may be all that tells two sites apart."""
    headings = passage.section.split(HEADING_SEPARATOR)
    names = [full_title(headings[0], passage.document), *headings[1:][-1:]] if passage.section else [passage.document]
    return as_text(HEADING_SEPARATOR.join(names))
