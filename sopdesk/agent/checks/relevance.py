"""Whether a written answer that has passed its checks answers the question. It may restate a nearby rule."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from sopdesk.agent.checks.weights import weights_of
from sopdesk.answering.answers import Citation
from sopdesk.answering.drafts import MARKER, Draft
from sopdesk.encoders.loading import Encoders
from sopdesk.retrieval.confidence import topics_in
from sopdesk.retrieval.glossary import Glossary, starter_glossary
from sopdesk.retrieval.query import prepare
from sopdesk.retrieval.results import Finding, Quote
from sopdesk.retrieval.weights import Signals, probability, score, softened_log_odds
from sopdesk.text.asking import asks_for_a_list
from sopdesk.text.language import is_chinese
from sopdesk.text.markers import is_list_item
from sopdesk.text.sections import TABLE_RULE
from sopdesk.text.terms import terms


def chance_it_answers(signals: Signals) -> float:
    return probability(score(weights_of("relevance"), signals))


def signals_of_relevance(draft: Draft, question: str, finding: Finding, encoders: Encoders) -> Signals:
    """`finding` is that of the question's own search."""
    said = MARKER.sub("", draft.text)
    sourced = "\n".join(f"{each.section}\n{each.text}" for each in draft.passages)  # a model echoes the question anyway
    asked = {term for term in terms(question) if term.isascii() or len(term) > 1}
    return {
        "bias": 1,
        "search": softened_log_odds(1 if finding.confidence is None else finding.confidence),
        "search_agrees": cites_what_was_found(draft, finding),
        "reranked": float(encoders.reranker.score([(question, said)])[0]),
        "words_in_its_source": len(asked & set(terms(sourced))) / (len(asked) or 1),
        "topics_missed": min(topics_in(prepare(question, Glossary([]), [starter_glossary()]), sourced)[1], 2),
        "is_translated": is_chinese(question) != is_chinese(draft.passages[0].text),
    }


def cites_what_was_found(draft: Draft, finding: Finding) -> bool:
    sections = {(each.document_id, each.section) for each in draft.passages}
    return any((each.passage.document_id, each.passage.section) in sections for each in finding.quotes)


def passed_over(citations: Sequence[Citation], finding: Finding) -> list[Quote]:
    """By the line, since one section may hold a whole table. Of a list, every item must be cited."""

    def is_cited(quote: Quote) -> bool:
        cited = "\n".join(each.quote for each in citations if each.document_id == quote.passage.document_id)
        overlaps = quote.text in cited or any(line in quote.text for line in filter(str.strip, cited.split("\n")))
        return overlaps and all(line in cited for line in quote.text.split("\n") if is_list_item(line))

    return [each for each in finding.quotes if not is_cited(each)]


def gives_a_part(draft: Draft, question: str, finding: Finding) -> bool:
    """Asked for a list, it names some of the rows or items that search found, and not others."""
    lines = [line for quote in finding.quotes for line in quote.text.split("\n")]
    headers = {line for line, below in pairwise(lines) if TABLE_RULE.fullmatch(below)}
    items = [line for line in lines if (line.startswith("|") or is_list_item(line)) and line not in headers]
    words = [{term for term in terms(item) if len(term) > 1} for item in items]
    counts, said = Counter(term for own in words for term in own), set(terms(MARKER.sub("", draft.text)))
    telling = [{term for term in own if counts[term] == 1} - set(terms(question)) for own in words]
    return asks_for_a_list(question) and len({own.isdisjoint(said) for own in telling if own}) > 1
