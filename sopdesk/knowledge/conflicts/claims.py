"""The sentences and rows of a chunk, with what each lays down."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sopdesk.retrieval.glossary import Glossary, expansions, starter_glossary
from sopdesk.store.chunks import Chunk
from sopdesk.store.conflicts import Side
from sopdesk.text.addresses import without_addresses
from sopdesk.text.audiences import audiences_in
from sopdesk.text.brackets.topics import topic_after, topic_before
from sopdesk.text.dates import find_periods, is_stamp
from sopdesk.text.fold import fold
from sopdesk.text.language import is_chinese
from sopdesk.text.markers import is_list_item, leading_marker
from sopdesk.text.moments import find_moments
from sopdesk.text.numerals import parse_number
from sopdesk.text.quantities import Quantity, find_quantities
from sopdesk.text.rules import is_lead_in, is_question
from sopdesk.text.sections import Span, line_spans
from sopdesk.text.sentences import CLAUSE_END, cut, sentence_spans
from sopdesk.text.tables import in_words
from sopdesk.text.terms import terms

_SHORTEST, _LONGEST = 18, 700  # in bytes
_FORBIDS = re.compile(
    r"不(?:得|可|能|准|予|许|允|应|再|会|给|发|支|计|扣|需|须|必|用|要|算|受|设|另|享|列|提供|接受|适用|负|承担|补)"
    r"|禁止|严禁|勿|无[需须薪法权]|毋[须庸]|没有|免[附予除缴收]|n['’]t\b"
    r"|\b(?:not|no|never|cannot|prohibited|forbidden|banned|unpaid|optional|ineligible|voluntary|without|nothing)\b"
)
_REQUIRES = re.compile(r"(?<![不无毋])[须需应]|一定|自[行己费理]|\b(?:must|needs?|required?|have to|mandatory|own)\b")
_SHARE = re.compile(r"(\d(?:\.\d+)?|[一二两三四五六七八九]) ?(成(?![立为员年本绩])|倍)")
_CITES = re.compile(r"第.{1,6}[条项款]|前[条项款二]|本[法条]|违反|\b(?:section|article|clause) \d")
_RATE = re.compile(r"(?:每满?|\b(?:per|every|each)) ?\Z")


class Figure(NamedTuple):
    dimension: str
    value: object
    written: str
    is_service: bool = False
    quantity: Quantity | None = None  # None for a time, a date or a share

    def is_like(self, other: "Figure") -> bool:
        """A table may have its unit in the header."""
        is_bare = "number" in (self.dimension, other.dimension)
        return self.dimension == other.dimension or (is_bare and 0 < self.times(other) < 3)

    def equals(self, other: "Figure") -> bool:
        if self.dimension == other.dimension:
            return self.value == other.value
        return self.is_like(other) and self.times(other) == 1

    def times(self, other: "Figure") -> float:
        """The larger over the smaller, or 0 if that means nothing."""
        if not (self.quantity and other.quantity):
            return 0
        is_same_kind = self.dimension == other.dimension
        low, high = sorted(float(each.size if is_same_kind else each.value) for each in (self.quantity, other.quantity))
        return high / low if low else 0


@dataclass(frozen=True)
class Claim:
    side: Side
    text: str  # a row is put in words
    lead_in: str

    @cached_property
    def in_context(self) -> str:
        """An item or a row says little without what stands above it."""
        headings = self.side.chunk.section.context(self.side.chunk.title)
        return ": ".join(filter(None, [_unmarked(headings[-1]), self.lead_in.rstrip(":："), self.text]))

    @cached_property
    def figures(self) -> list[Figure]:
        text, folded, moments = self.text, fold(self.text), [m for m in find_moments(self.text) if m.kind != "month"]
        found = [Figure(each.kind, min(each.values) % 720, text[each.start : each.end]) for each in moments]
        taken = [Span(each.start, each.end) for each in moments]
        for each in _SHARE.finditer(folded):  # 六成 is 60%, and 兩倍 200%
            size = (parse_number(each[1]) or 0) * (10 if each[2] == "成" else 100)
            found.append(Figure("percent", size, Span(*each.span()).of(text)))
            taken.append(Span(*each.span()))
        for one in find_quantities(text):
            before, span = folded[: one.start], Span(one.start, one.end)
            is_a_rate = one.value == 1 and (_RATE.search(before) or folded.startswith(("a ", "an "), one.start))
            is_a_label = one.unit == "number" and bool(
                re.search(r"[a-z]-\Z", before) or text.startswith("0", one.start)
            )
            if not is_a_rate and not is_a_label and not any(map(span.overlaps, taken)):
                is_service = (topic_after(folded[one.end :]) or topic_before(before[-8:])) == "service"
                is_in_months = one.dimension == "duration" and one.size >= 30  # 90 days are three months
                value = f"{float(one.size) / 30.2:.2g} months" if is_in_months else one.size
                found.append(Figure(one.dimension, value, span.of(text), is_service, one))
        return found

    @cached_property
    def is_row(self) -> bool:
        return self.side.text.startswith("|")

    @cached_property
    def requires(self) -> bool:
        return bool(_REQUIRES.search(fold(self.text)))

    @cached_property
    def forbids(self) -> bool:
        return bool(_FORBIDS.search(fold(self.text)))

    @cached_property
    def is_chinese(self) -> bool:
        return is_chinese(self.text)

    @cached_property
    def words(self) -> frozenset[str]:
        return _words(self.text)

    @cached_property
    def words_in_context(self) -> frozenset[str]:
        return _words(self.in_context)

    @cached_property
    def topics(self) -> set[tuple[str, ...]]:
        return {each.means for each in expansions(self.in_context, Glossary([]), [starter_glossary()]) if each.is_topic}

    @cached_property
    def cites_a_clause(self) -> bool:
        """Then its subject stands elsewhere, as that of a penalty does."""
        return bool(_CITES.search(fold(f"{self.lead_in} {self.text}")))

    @cached_property
    def words_around(self) -> frozenset[str]:
        return self.words_in_context | _words(self.side.chunk.path)

    @cached_property
    def setting(self) -> tuple[set[str], set[int]]:
        """The places and kinds of staff, and the years, that it is limited to."""
        text = f"{self.side.chunk.path} {self.lead_in} {self.text}"
        return audiences_in(text), {each.first.year for each in find_periods(f"{self.lead_in} {self.text}")}


def claims_in(chunk: Chunk) -> list[Claim]:
    section, text, found = chunk.section, chunk.section.text, []
    start = text.rfind("\n", 0, chunk.span.start) + 1
    end = len(text) if (end := text.find("\n", chunk.span.end)) < 0 else end
    for line in line_spans(text, Span(start, end)):
        if table := section.table_at(line.start):
            found.append(
                Claim(Side(chunk, line), without_addresses(in_words(table.header.of(text), line.of(text))), "")
            )
        elif not text.startswith("|", line.start) and not is_stamp(line.of(text)):
            pieces = [piece for each in sentence_spans(text, line) for piece in cut(text, each, CLAUSE_END)]
            found += [Claim(Side(chunk, each), _unmarked(each.of(text)), _lead_in(text, line)) for each in pieces]
    inside = (each for each in found if each.side.span.overlaps(chunk.span))
    return [each for each in inside if _SHORTEST <= len(each.text.encode()) <= _LONGEST and not is_question(each.text)]


def _lead_in(text: str, line: Span) -> str:
    above = text[max(0, line.start - 2000) : line.start].split("\n")[:-1]
    if is_list_item(line.of(text)):
        above = [each for each in above if is_lead_in(each) or not is_list_item(each)]
    return _unmarked(above[-1])[-100:] if above and (is_lead_in(above[-1]) or is_question(above[-1])) else ""


def _unmarked(line: str) -> str:
    line = without_addresses(line)
    return (line[marker.end :] if (marker := leading_marker(line)) else line.removeprefix("- ")).strip()


def _words(text: str) -> frozenset[str]:
    return frozenset(term for term in terms(text) if len(term) > 1 and term.isalpha())
