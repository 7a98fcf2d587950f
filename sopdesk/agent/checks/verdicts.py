"""A "yes" claims what the question asks, however true the rest of the answer is."""

import re
from collections.abc import Iterator

from sopdesk.agent.checks.brackets import grants_in
from sopdesk.agent.checks.figures import Source, claims_of, figures_in
from sopdesk.agent.checks.statements import Statement, statements_of
from sopdesk.answering.drafts import MARKER, Draft
from sopdesk.encoders.loading import Encoders
from sopdesk.retrieval.results import Notice
from sopdesk.text.asking import asks_yes_or_no, clause_around
from sopdesk.text.brackets import select_brackets, upright
from sopdesk.text.fold import fold
from sopdesk.text.numerals import plain
from sopdesk.text.quantities import Quantity, find_quantities

VERDICT = re.compile(
    r"^(?:yes|no|(?:unfortunately|sadly|i'm afraid),? not?"
    r"|不?可以|不行|不能|没?有的?|不?会|是的|不?需要|不用)(?:[,.。!;:] ?|$)"
)
_PLAINLY, _LIKELY = 0.8, 0.6
_A_OR_NOT_A = re.compile(r"可不可以|能不能|能否|可否|是否(?:可以|能)")


def wrong_verdict(said: Draft, question: str, computed: Source, encoders: Encoders) -> Iterator[Notice]:
    whole = Statement(question, tuple(said.passages), is_cited=False)
    if not (asks_yes_or_no(question) and whole.facts):
        return
    nearest, claims = whole.ranked(question, encoders.reranker)[0][1], claims_of(said.text, said.passages)
    if unstated := _figure_left_out(said, claims, question, nearest.text, computed):
        message = f"The question's “{unstated[0]}” is not the rule's figure. Give the rule: “{unstated[1][:200]}”."
        yield Notice(code="unsupported_figure", message=message)
    opening = re.sub(rf" ?{MARKER.pattern}", "", fold(said.text)).lstrip("*> ")
    verdict, asked, right, wrong = VERDICT.match(opening), _as_statement(question), 0.0, 0.0
    if verdict and asked and (entailer := encoders.entailer):
        [inferred] = entailer.infer([(plain(nearest.in_context), plain(asked))])
        is_no = bool(re.search("no|不|没", verdict[0]))
        right, wrong = (inferred.entailment, inferred.contradiction)[:: -1 if is_no else 1]
    if wrong >= _PLAINLY:
        yield Notice(code="unsupported_claim", message=f"Its yes or no is the opposite of “{nearest.text[:200]}”.")
    elif right < _LIKELY and not figures_in(claims) and not any(each.states_a_rule for each in statements_of(said)):
        yield Notice(code="unsupported_claim", message="A bare yes or no cannot be checked. Give the rule too.")


def _figure_left_out(said: Draft, claims: str, question: str, nearest: str, computed: Source) -> tuple[str, str] | None:
    """A weak model agrees with "Do I get 45 days?". It must set the rule's own figure beside the asker's."""
    choices = [choice for each in said.passages if (choice := select_brackets(question, upright(each.text)))]
    held = "\n".join(bracket.text for choice in choices for bracket in choice.held)
    sourced = held or "\n".join(each.text for each in said.passages)
    rule, stated, known = held or nearest, Source([claims]), Source([sourced])
    in_source = [each.quantity for each in figures_in(sourced)]
    in_rule = grants_in(rule) if held else [each.quantity for each in figures_in(rule)]
    for figure in figures_in(question):
        asked = figure.quantity
        is_proposed = clause_around(fold(question), asked.start)[1] and not (known.has(asked) or computed.has(asked))
        if is_proposed and _like(asked, in_rule) and not any(map(stated.has, _like(asked, in_source))):
            return figure.written, rule
    return None


def _like(quantity: Quantity, others: list[Quantity]) -> list[Quantity]:
    return [each for each in others if each.dimension == quantity.dimension]


def _as_statement(question: str) -> str:
    """Of a plain "may I" question with no figure, or nothing."""
    folded = fold(question).strip()
    if find_quantities(question):
        return ""
    if english := re.fullmatch(r"(can|may) (?:i|we|you) ([^,.?]+)\??", folded):
        return f"you {english[1]} {english[2]}."
    chinese = re.fullmatch(r"([^,。?不没]*(?:可以|能)[^,。?不没吗]+)吗?\??", _A_OR_NOT_A.sub("可以", folded))
    return chinese[1] if chinese else ""
