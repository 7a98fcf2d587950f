"""What a duration measures. Three years of service and three months of leave must not be held against each other."""

import re

_TOPICS = re.compile(
    "(?P<service>年资|[工司]龄|资历|[到入任在就]职|服务|工作(?![日天时])|受[雇僱]|进公司|上班|[做干待来]了?满|[做干待来]了"
    r"|\b(?:service|seniority|tenure|employed|employment|worked|joined|hired|been (?:here|with|at|working))\b)"
    r"|(?P<pregnancy>怀孕|妊娠|孕期|\bpregnan)"
    r"|(?P<absence>(?<![申聘邀])请(?![问领求教])|休(?:假|息)?(?= ?\Z)|\b(?:take|taking|off|absen(?:t|ce))\b)"
)


def service_spans(folded: str) -> list[tuple[int, int]]:
    return [match.span() for match in _TOPICS.finditer(folded) if match.lastgroup == "service"]


def topic_before(folded: str) -> str | None:
    """The topic named last in the words that lead up to a quantity."""
    named = [match.lastgroup for match in _TOPICS.finditer(folded)]
    return named[-1] if named else None


def topic_after(folded: str) -> str | None:
    """The topic named straight after a quantity: 三年的年資, "3 years of service", "2 weeks off"."""
    named = _TOPICS.match(folded.lstrip("' 的").removeprefix("of "))
    return named.lastgroup if named and (named.lastgroup != "absence" or named[0].isascii()) else None


def topic_of_lead_in(folded: str) -> str | None:
    """A lead-in names the outcome as well, and that is usually leave; so it never makes "absence" the topic."""
    return next((match.lastgroup for match in _TOPICS.finditer(folded) if match.lastgroup != "absence"), None)
