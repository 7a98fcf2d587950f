"""Finds statements that their sources deny, do not make, or make only on a condition."""

import re
from collections.abc import Iterator, Sequence

from sopdesk.agent.checks.details import borne_out_by, details_in
from sopdesk.agent.checks.figures import Source, figures_in, same
from sopdesk.agent.checks.statements import CLAUSE, Fact, Statement
from sopdesk.answering.drafts import Draft
from sopdesk.encoders.loading import Encoders
from sopdesk.encoders.protocols import Entailer
from sopdesk.retrieval.results import Notice
from sopdesk.text.fold import fold
from sopdesk.text.language import is_chinese
from sopdesk.text.numerals import arabic_numerals
from sopdesk.text.quantities import find_quantities
from sopdesk.text.terms import terms

_FOLLOWS, _SURELY_FOLLOWS, _DENIED, _PLAINLY = 0.1, 0.6, 0.5, 0.8
_NEAREST, _MOST_TRIED = 3, 8  # facts
_FEWEST_WORDS = 2
_IN_ITS_WORDS = 0.8  # of a statement's terms
_VERDICT = re.compile(r"^(?:yes|no|不?可以|不行|不能|没?有的?|不?会|是的|不?需要|不用)(?:[,.。!;:] ?|$)")
_ASKING = re.compile(r"[^,.。;?]*(?:\?|[吗呢]$)|^[^,.。;]*$")  # what is asked must not count as given
_ATTRIBUTION = re.compile(
    r"^(?:(?:根据|依据?|依照|按照)[^,。]{0,40}(?:规定|办法|流程|程序|政策|手册|制度|文件|[条》步])[^,。]{0,12}"
    r"|(?:according to|under|as per|based on|as (?:stated|specified|outlined) in) [^,]{1,80})(?:,|(?<=》)$)"
)
_RESTATED = re.compile(r" ?[(（][^()（）]{0,6}\d[^()（）]{0,10}[)）]")  # two days (48 hours)
_PRONOUN = re.compile(r"(?:it|they|that|this)\b")
_CONJUNCTION = re.compile(r"^ *(?:and|but|so|since|as|because|while)? *")
_UNPAID = re.compile(
    r"无薪|不(?:给|发|支|计)[给发付]?(?:薪|工资)|没有?(?:薪|工资)|(?<![不免])(?<!不[会被])扣(?:全)?薪|自[费理付]|不予?报销|自[行己](?:负|承)担"
    r"|\b(?:unpaid|without pay|no pay|not (?:be )?(?:paid|reimbursed))\b"
)
_PAID = re.compile(
    r"[有带全给半]薪|[折减]半发|照常?[给发]|不[会被]{0,2}扣|免费|全额"
    r"|\b(?:paid|with pay|(?:full|half) pay|in full|free)\b"
)
_RESTRICTION = re.compile(
    r"\b(?:only (?:if|when|after|with|for|to|where)|provided|unless|subject to|on condition|as long as"
    r"|once you(?= have|'ve)|(?:above|over|more than) (?=[£$€])|after (?=probation|\d)"
    r"|with (?:\w+ ){0,3}(?:approval|permission|consent))[^,.;]{3,80}"
    r"|(?:只有|只要|仅[限发适供]|(?<![期为上下时年权不无此]) ?限(?![额度制于期])|除非|前提是)[^,。;]{1,20}"
    r"|[^,。;]{2,20}(?:始[得可]|方[可能]|才[可能])"
    r"|[须需应]?经[^,。;]{1,12}(?:同意|核准|批准|许可|审批)|(?<![不未])满 ?[\d一二两三四五六七八九十半]{1,3} ?个?[年月]"
)
_THRESHOLD = re.compile(r"[\d一二两三四五六七八九十百千]+ ?[^\d,。;]{1,2}以上")
_FURTHER_CONDITION = re.compile(r"且[^,。;的]{2,12}(?=的|者)")
_APPROVAL = re.compile("同意|核准|批准|许可|审批|签核")
_HEDGE = re.compile(
    r"\b(?:if|when|once|after|only|provided|unless|subject|long as|must|need\w*|requir\w+"
    r"|approv\w+|but|except|since|because)\b"
    r"|[须需若但满限经]|如果|只[要有]|除非|前提|才|始得|方可|条件|同意|核准|批准|的话|[者后]"
)
_GRANTS = re.compile(
    r"^(?:yes\b|可以|有的?,|能,|是的)|^(?:any|all|every)\w*\b|\b(?:may|can|are allowed to)\b(?! ?not|'t)"
    r"|(?<![不])(?:可以|可申请|得申请|都能|就[能会]|一律)"
)


def unsupported_claims(
    statements: Sequence[Statement], answer: str, question: str, given: str, encoders: Encoders
) -> Iterator[Notice]:
    """`given` is what the asker and the tools have supplied."""
    for statement in (each for each in statements if each.facts and (each.states_a_rule or _pay_in(each.text))):
        stands_alone = statement.states_a_rule and not _PRONOUN.match(fold(statement.text))
        about = statement.text if stands_alone else f"{question} {statement.text}"
        facts = [fact for _, fact in statement.ranked(about, encoders.reranker)]
        hypothesis, entailer = _hypothesis(statement, facts, question, given), encoders.entailer
        if entailer and not (
            _follows(hypothesis, facts, question, entailer) or _each_clause_follows(hypothesis, facts, entailer)
        ):
            yield _fault(statement, "is not what the cited passage says")
        elif _turns_pay_round(statement.text, facts[0]):
            yield _fault(statement, f"is the opposite of “{facts[0].text[:200]}”")
        elif condition := _dropped_condition(statement, facts[0], answer, question):
            yield _fault(statement, f"leaves out the condition “{condition}”")
        elif condition := _added_condition(statement, facts, question):
            yield _fault(statement, f"adds the condition “{condition}”")


def wrong_verdict(said: Draft, question: str, encoders: Encoders) -> Iterator[Notice]:
    """A "yes" claims what the question asks, however true the rest of the answer is."""
    verdict, asked = _VERDICT.match(fold(said.text).lstrip("*> ")), _as_statement(question)
    whole = Statement(question, tuple(said.passages), is_cited=False)
    if verdict and asked and whole.facts and (entailer := encoders.entailer):
        nearest = [fact for _, fact in whole.ranked(question, encoders.reranker)[:1]]
        [inferred] = entailer.infer([(_plain(fact.in_context), _plain(asked)) for fact in nearest])
        if (inferred.entailment if verdict[0].startswith(("no", "不", "没")) else inferred.contradiction) >= _PLAINLY:
            message = f"“{said.text[: verdict.end()].strip()}” is the opposite of “{nearest[0].text[:200]}”."
            yield Notice(code="unsupported_claim", message=message)


def _as_statement(question: str) -> str:
    """Of a plain "may I" question with no figure, or nothing."""
    folded = fold(question).strip()
    if find_quantities(question):
        return ""
    if english := re.fullmatch(r"(can|may) (?:i|we|you) ([^,.?]+)\??", folded):
        return f"you {english[1]} {english[2]}."
    chinese = re.fullmatch(r"([^,。?不没]*(?:可以|能)[^,。?不没]+)吗\??", folded)
    return chinese[1] if chinese else ""


def _fault(statement: Statement, why: str) -> Notice:
    return Notice(code="unsupported_claim", message=f"“{statement.text[:200]}” {why}.")


def _hypothesis(statement: Statement, facts: Sequence[Fact], question: str, given: str) -> str:
    """The entailer cannot count or convert. So figures take their source's form, and the asker's are left out."""
    texts = [fact.text for fact in facts]
    sourced, supplied, kept = Source(texts), Source([given]), []
    quantities = [(each, text[each.start : each.end]) for text in texts for each in find_quantities(text)]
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
            form = next((written for each, written in quantities if same(each, figure.quantity)), figure.written)
            clause = clause.replace(figure.written, form)
        for moment in moments if is_chinese(clause) == is_chinese(" ".join(texts)) else ():
            clause = clause.replace(
                moment.written, next((d.written for d in details if moment.is_among([d])), moment.written)
            )
        kept.append(clause.strip())
    return _ATTRIBUTION.sub("", _VERDICT.sub("", _plain(", ".join(kept)))).strip()


def _follows(hypothesis: str, facts: Sequence[Fact], question: str, entailer: Entailer) -> bool:
    """A long premise confuses the entailer, so the nearest fact is tried first, and the others only if need be."""
    if _only_gives_a_figure(hypothesis):
        return True
    nearest = sorted(facts[:_NEAREST], key=lambda fact: fact.line)
    together = " ".join(dict.fromkeys(part for fact in nearest for part in (fact.heading, fact.lead_in, fact.text)))
    premises = [facts[0].in_context, together, f"{together} {_ASKING.sub('', fold(question))}"]
    first = entailer.infer([(_plain(premises[0]), hypothesis)])[0]
    if first.entailment >= _SURELY_FOLLOWS:
        return True
    tried = [first, *entailer.infer([(_plain(premise), hypothesis) for premise in premises[1:]])]
    is_denied = min(each.contradiction for each in tried[:2]) >= _DENIED
    if not is_denied and (
        max(each.entailment for each in tried) >= _FOLLOWS or _has_its_words(hypothesis, premises[2])
    ):
        return True
    is_translated = is_chinese(hypothesis) != is_chinese(together)  # then the nearest fact is often missed
    rest = facts[1 : None if is_translated else _MOST_TRIED]
    others = entailer.infer([(_plain(fact.in_context), hypothesis) for fact in rest])
    return (is_translated or not is_denied) and any(each.entailment >= _SURELY_FOLLOWS for each in others)


def _each_clause_follows(hypothesis: str, facts: Sequence[Fact], entailer: Entailer) -> bool:
    """A sentence may join two facts, and the entailer reads one at a time."""
    clauses, premises = CLAUSE.findall(hypothesis), [_plain(fact.in_context) for fact in facts[:_MOST_TRIED]]

    def follows(clause: str) -> bool:
        inferred = entailer.infer([(premise, _CONJUNCTION.sub("", clause)) for premise in premises])
        return any(each.entailment >= _SURELY_FOLLOWS for each in inferred)

    claims = [clause for clause in clauses if not _only_gives_a_figure(clause)]
    return len(clauses) > 1 and not _RESTRICTION.search(hypothesis) and all(map(follows, claims))


def _only_gives_a_figure(text: str) -> bool:
    return sum(1 if term.isascii() else 0.25 for term in terms(text) if term.isalpha()) < _FEWEST_WORDS


def _has_its_words(hypothesis: str, premise: str) -> bool:
    own = {term for term in terms(hypothesis) if term.isascii() or len(term) == 1}
    return len(own & set(terms(premise))) >= _IN_ITS_WORDS * len(own)


def _plain(text: str) -> str:
    return arabic_numerals(fold(text))


def _pay_in(text: str) -> set[bool]:
    """Whether it says paid, unpaid, or both."""
    folded = fold(text)
    return {*([False] if _UNPAID.search(folded) else []), *([True] if _PAID.search(_UNPAID.sub("", folded)) else [])}


def _turns_pay_round(statement: str, fact: Fact) -> bool:
    said, meant = _pay_in(statement), _pay_in(fact.text)
    return bool(said and meant) and said.isdisjoint(meant)


def _dropped_condition(statement: Statement, fact: Fact, answer: str, question: str) -> str:
    """Only where the answer grants something, and neither it nor the question takes the condition up."""
    is_comparable = is_chinese(answer) and is_chinese(fact.text)  # its characters would show in any rewording
    if not _GRANTS.search(fold(statement.text)) or (_HEDGE.search(fold(answer)) and not is_comparable):
        return ""
    mentioned = set(terms(f"{answer} {question}"))
    has_own_figure = bool(find_quantities(question))  # which may well meet a threshold
    thresholds = () if has_own_figure else _THRESHOLD.finditer(fold(fact.text))
    for found in (*_RESTRICTION.finditer(fold(fact.text)), *thresholds):
        own = set(terms(found[0]))
        is_restated = any(map(Source([answer]).has, find_quantities(found[0]))) or all(
            map(_APPROVAL.search, (found[0], fold(answer)))
        )
        if len(own & mentioned) < len(own) / 2 and not is_restated:
            return fact.text[found.start() : found.end()].strip()
    return ""


def _added_condition(statement: Statement, facts: Sequence[Fact], question: str) -> str:
    """One that is in words which neither the question nor the lines around its source have."""
    nearest = facts[0]
    around = (fact for fact in facts if fact.passage != nearest.passage or abs(fact.line - nearest.line) <= 1)
    sources = " ".join(fact.in_context for fact in around)
    if is_chinese(sources) != is_chinese(statement.text):
        return ""
    known, folded = set(terms(f"{sources} {question}")), fold(statement.text)
    for found in (*_RESTRICTION.finditer(folded), *_FURTHER_CONDITION.finditer(folded)):
        own = {term for term in terms(_HEDGE.sub(" ", found[0])) if term.isascii() or len(term) > 1}
        if len(own) >= _FEWEST_WORDS and not own & known:
            return statement.text[found.start() : found.end()].strip()
    return ""
