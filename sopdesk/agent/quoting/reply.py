"""Lays out what a search found as an answer."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from sopdesk.answering.drafts import Cited, Draft, as_text
from sopdesk.answering.evidence import Evidence
from sopdesk.answering.phrases import Phrases
from sopdesk.retrieval.results import Finding, Passage, Quote
from sopdesk.text.sections import HEADING_SEPARATOR, TABLE_RULE, full_title


def not_found(phrases: Phrases, note: str | None = None, confidence: float | None = None) -> Draft:
    return Draft(f"{phrases.not_found} {note or ''}".strip(), says_not_found=True, confidence=confidence)


def laid_out(
    finding: Finding, evidence: Evidence, phrases: Phrases, note: str | None = None, after: Sequence[Cited] = ()
) -> Draft:
    """Its citations are numbered on from those of `after`."""
    for quote in finding.quotes:  # it may lie outside the passages that the search returned
        evidence.number(quote.passage)
    if finding.verdict == "not_found":
        return not_found(phrases, note, finding.confidence)
    if finding.verdict == "outside_brackets":
        return _outside_brackets(finding.quotes[0], phrases)
    quotes, is_unsure, cited = finding.quotes, finding.verdict == "unsure", [*after]
    parts = [phrases.unsure if is_unsure else phrases.quoting, *_blocks(quotes, phrases, cited)]
    if finding.sections_left_out:
        document = as_text(quotes[0].passage.document)
        parts.append(phrases.more_sections.format(count=finding.sections_left_out, place=document))
    if finding.lists_cases:
        parts.append(phrases.unmatched)
    return Draft("\n\n".join(parts), tuple(cited), confidence=finding.confidence, is_unsure=is_unsure)


def _outside_brackets(quote: Quote, phrases: Phrases) -> Draft:
    is_citable = quote.lead_in and quote.lead_in in quote.passage.text
    lead_in = f"\n> {as_text(quote.lead_in or '')} [1]" if is_citable else ""
    cited = (Cited(quote.passage, quote.lead_in),) if is_citable else ()
    return Draft(f"{phrases.outside_brackets}\n\n{_source(quote.passage)}{lead_in}", cited, says_not_found=True)


def _blocks(quotes: Sequence[Quote], phrases: Phrases, cited: list[Cited]) -> Iterator[str]:
    """One for each source. What they cite is added to `cited`."""
    for source, alike in groupby(quotes, lambda quote: _source(quote.passage)):
        lines, shown = [source], set[str | None]()
        for quote in alike:
            if quote.lead_in and quote.lead_in not in shown and quote.lead_in not in quote.text:
                lines.append(f"> {as_text(quote.lead_in)}")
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
            yield f"> {as_text(line)} [{len(cited)}]"


def _source(passage: Passage) -> str:
    """With the file's name where the title does not say it, since that may be all that tells two sites apart."""
    headings = passage.section.split(HEADING_SEPARATOR)
    names = [full_title(headings[0], passage.document), *headings[1:][-1:]] if passage.section else [passage.document]
    return as_text(HEADING_SEPARATOR.join(names))
