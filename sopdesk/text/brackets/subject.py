"""What a question is about. Three years of service fall in a bracket of every rule, so the quantity cannot say."""

from collections.abc import Sequence

from sopdesk.text.brackets.ordinals import counts_years_of_service
from sopdesk.text.brackets.topics import service_spans
from sopdesk.text.fold import fold
from sopdesk.text.quantities import find_quantities
from sopdesk.text.terms import terms
from sopdesk.text.wording import Wording

_IN_ANY_RULE = frozenset(terms("days weeks months years leave get many much 几天 多少 可以 天数"))


def subject_of(question: str) -> str:
    """The question without its quantities, and without the words that only say what they measure (年資)."""
    spans = [(quantity.start, quantity.end) for quantity in find_quantities(question)]
    left_out = {at for start, end in (*spans, *service_spans(fold(question))) for at in range(start, end)}
    return " ".join("".join(" " if at in left_out else each for at, each in enumerate(question)).split())


def words_shared(question: str, synonyms: Sequence[str], text: str) -> int:
    """How many of the subject's words, and of their synonyms, the text uses."""
    words = {term for term in terms(subject_of(question)) if len(term) > 1} - _IN_ANY_RULE
    wording = Wording(text)
    phrases = sum(phrase in wording for phrase in synonyms if subject_of(phrase) == phrase)
    return len(words.intersection(terms(text))) + phrases


def is_scale_of_service(rule: str) -> bool:
    """Whether its brackets say that they measure service, and not the length of a leave or a contract."""
    folded = fold(rule)
    return bool(service_spans(folded)) or counts_years_of_service(folded)
