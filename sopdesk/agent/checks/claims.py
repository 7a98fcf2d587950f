"""Finds statements that their sources deny, do not make, or make only on a condition."""

import re
from collections.abc import Iterator, Sequence

from sopdesk.agent.checks import support
from sopdesk.agent.checks.asides import CLAUSE
from sopdesk.agent.checks.conditions import added_condition, dropped_condition
from sopdesk.agent.checks.details import borne_out_by, details_in
from sopdesk.agent.checks.figures import Source, figures_in, same
from sopdesk.agent.checks.statements import Fact, Statement
from sopdesk.agent.checks.verdicts import VERDICT
from sopdesk.encoders.loading import Encoders
from sopdesk.retrieval.results import Notice
from sopdesk.text.fold import fold
from sopdesk.text.language import is_chinese
from sopdesk.text.numerals import plain

_MOST_SOURCES = 8
_ASKS_WHO = re.compile(r"谁(?!可以|能)|哪位|\bwho\b(?! (?:can|may|is (?:eligible|entitled)|gets|pays))")
_ATTRIBUTION = re.compile(
    r"^(?:(?:根据|依据?|依照|按照)[^,。]{0,40}(?:规定|办法|流程|程序|政策|手册|制度|文件|[条》步])[^,。]{0,12}"
    r"|(?:according to|under|as per|based on|as (?:stated|specified|outlined) in) [^,]{1,80})(?:,|(?<=》)$)"
)
_RESTATED = re.compile(r" ?[(（][^()（）]{0,6}\d[^()（）]{0,10}[)）]")  # two days (48 hours)
_PRONOUN = re.compile(r"(?:it|they|that|this)\b")
_UNPAID = re.compile(
    r"无薪|不(?:给|发|支|计)[给发付]?(?:薪|工资)|没有?(?:薪|工资)|(?<![不免])(?<!不[会被])扣(?:全)?薪|自[费理付]|不予?报销|(?<!不用)(?<![不无]需)(?<!不必)自[行己](?:负|承)担"
    r"|\b(?:unpaid|without pay|no pay|not (?:be )?(?:paid|reimbursed))\b"
)
_PAID = re.compile(
    r"[有带全给半]薪|[折减]半发|照常?[给发]|不[会被]{0,2}扣|免费|全额|公司(?:负|承)担"
    r"|\b(?:paid|with pay|(?:full|half) pay|keeps? \w+ (?:\w+ )?pay|in full|free)\b"
)


def unsupported_claims(
    statements: Sequence[Statement], answer: str, question: str, given: str, encoders: Encoders
) -> Iterator[Notice]:
    """`given` is what the asker and the tools have supplied."""
    for statement in (each for each in statements if each.facts and (each.states_a_rule or _pay_in(each.text))):
        stands_alone = statement.states_a_rule and not _PRONOUN.match(fold(statement.text))
        about = statement.text if stands_alone else f"{question} {statement.text}"
        facts = [fact for _, fact in statement.ranked(about, encoders.reranker)]
        doubt = support.signals_of_doubt(_hypothesis(statement, facts, question, given), facts, question, encoders)
        source = _source_of(statement, facts, given)
        if doubt and not support.is_supported(doubt):
            yield _fault(statement, "is not what the cited passage says")
        elif _turns_pay_round(statement.text, source) or _allows_the_forbidden(statement.text, facts):
            yield _fault(statement, f"is the opposite of “{source.text[:200]}”")
        elif condition := dropped_condition(statement, source, answer, question):
            yield _fault(statement, f"leaves out the condition “{condition}”")
        elif condition := added_condition(statement, facts, question):
            yield _fault(statement, f"adds the condition “{condition}”")
        elif role := _role_left_out(statement, source, answer, question):
            yield _fault(statement, f"does not name “{role}”, as its source does")


def _source_of(statement: Statement, facts: Sequence[Fact], given: str) -> Fact:
    """The best of the facts that have the most of its figures."""
    supplied = Source([given])
    figures = [each.quantity for each in figures_in(statement.text) if not supplied.has(each.quantity)]
    return max(facts[:_MOST_SOURCES], key=lambda fact: sum(map(Source([fact.text]).has, figures)))


def _role_left_out(statement: Statement, source: Fact, answer: str, question: str) -> str:
    """Asked who, it names someone whom no list of roles knows, where its source names one that is known."""
    if not (statement.is_cited and _ASKS_WHO.search(fold(question))):
        return ""
    roles = [each for each in details_in(source.text) if each.kind == "role"]
    is_named = any(each.kind == "role" for each in details_in(answer))
    return "" if is_named else next((each.written for each in roles if not each.is_among(details_in(question))), "")


def _fault(statement: Statement, why: str) -> Notice:
    return Notice(code="unsupported_claim", message=f"“{statement.text[:200]}” {why}.")


def _hypothesis(statement: Statement, facts: Sequence[Fact], question: str, given: str) -> str:
    """The entailer cannot count or convert. So figures take their source's form, and the asker's are left out."""
    texts = [fact.text for fact in facts]
    sourced, supplied, kept = Source(texts), Source([given]), []
    forms = [(Source([each.written]), each) for text in texts for each in figures_in(text)]
    details = [each for text in texts for each in details_in(text)]
    picks_a_bracket = statement.picks_a_bracket(question)
    for clause in CLAUSE.findall(_RESTATED.sub("", statement.text)):
        moments = [each for each in details_in(clause) if each.kind != "role"]
        figures = [each for each in figures_in(clause) if not any(each.written in m.written for m in moments)]
        is_theirs = any(supplied.has(each.quantity) and not sourced.has(each.quantity) for each in figures)
        if (
            is_theirs
            or (figures and picks_a_bracket)
            or any(not each.is_among(borne_out_by(*texts)) for each in moments)
        ):
            continue
        for figure in figures:
            alike = (each for its, each in forms if same(each.quantity, figure.quantity) or its.has(figure.quantity))
            clause = clause.replace(figure.written, next(alike, figure).written)
        for moment in moments if is_chinese(clause) == is_chinese(" ".join(texts)) else ():
            clause = clause.replace(
                moment.written, next((d.written for d in details if moment.is_among([d])), moment.written)
            )
        kept.append(clause.strip())
    return _ATTRIBUTION.sub("", VERDICT.sub("", plain(", ".join(kept)))).strip()


def _pay_in(text: str) -> set[bool]:
    """Whether it says paid, unpaid, or both."""
    folded = fold(text)
    return {*([False] if _UNPAID.search(folded) else []), *([True] if _PAID.search(_UNPAID.sub("", folded)) else [])}


def _turns_pay_round(statement: str, fact: Fact) -> bool:
    said, meant = _pay_in(statement), _pay_in(fact.text)
    return bool(said and meant) and said.isdisjoint(meant)


def _allows_the_forbidden(statement: str, facts: Sequence[Fact]) -> bool:
    """得保留 for 不得保留. The entailer misses it in a long sentence."""
    said, sources = fold(statement), fold(" ".join(fact.text for fact in facts))
    allowed = (rf"(?<![不未])(?:得|可以?){deed}" for deed in re.findall(r"不(?:得|可以?)(\w\w)", fold(facts[0].text)))
    return any(re.search(each, said) and not re.search(each, sources) for each in allowed)
