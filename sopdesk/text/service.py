"""A length of service, worked out from a hire date, and whose service a question is about."""

import re
from calendar import monthrange
from datetime import date

from pydantic import BaseModel

from sopdesk.text.asking import clause_around
from sopdesk.text.brackets import find_asked
from sopdesk.text.dates import Period, find_periods
from sopdesk.text.fold import fold

_HIRED = (
    r"到职|入职|[就任]职|报到|到任|受[雇僱]|加入|进(?:[入的]?公司|来|厂)"
    r"|来(?:公司|的)|[才就]来|开始(?:上班|工作|任职)|on ?board"
)
_JOINED = (
    r"\b(?:joined|started|began|hired|been (?:here|with|at|employed|working|an employee)|worked here"
    r"|first day|(?:hire|start|starting|joining) date)"
)
_HIRED_AFTER = re.compile(rf" ?(?:[初底中起]|年[初底中])?(?:才|就|刚|正式)?(?:{_HIRED})(?![以之]?前)的?")
_HIRED_BEFORE = re.compile(
    rf"(?:(?:{_HIRED})(?:日期?|时间)?[是为于在:]* ?|{_JOINED}:?(?: (?!(?:before|after|leave|and)\b)[a-z]+){{0,4}} )\Z"
)
_TELLS_OF_JOINING = re.compile(
    rf"(?:[月日号周天刚]|最近)(?:{_HIRED})|{_JOINED} (?:\w+ ){{0,3}}(?:last|this|ago|recently|on|in)\b"
    r"|\bjust (?:joined|started)"
)
_A_CUT_OFF = re.compile(
    r" ?(?:[以之]?[前后]|起(?!任职))| or (?:later|earlier|after|before)"
)  # of a rule, not of a person
_SOMEONE_ELSE = re.compile(
    r"同事|[部下]属|(?<![其吉])[他她]|别人|朋友|新[人进员]|老[公婆]|先生|太太|配偶|组员|小姐"
    r"|我(?:们部门|底下|团队|的?(?:员工|助理|主管|[弟妹哥姊姐爸妈儿女]))"
    r"|\b(?:colleagues?|co-?workers?|teammates?|he|she|him|his|her|they|their|someone|somebody|anyone|friend|wife|husband"
    r"|partner|brother|sister|son|daughter|does \w+ (?:get|have)|wants to know"
    r"|(?:new|an|one) (?:hire|starter|joiner|employee|intern)s?|new (?:hires|starters|employees|staff)"
    r"|my (?:team|staff|manager|boss|assistant|employee|(?:direct )?report)s?)\b"
)
_IN_GENERAL = re.compile(
    r"最[多少高低]|上限|何时|什么时候|[几多]少?年|做多久|[各每]个?(?:级距|年资)|员工|同仁|[劳职]工"
    r"|\b(?:max|min|most|least|when|how many years|employees|staff)(?:imum)?\b"
)
_ONESELF = re.compile(r"我|本人|\b(?:i|my|me)\b")
_NAMED = re.compile(
    r"\b[A-Z][a-z]+ ?[有的可]|\b(?:does|will|can|for|is) [A-Z][a-z]+\b|[小老][王李张張陈陳林黄黃刘劉吴吳明]"
)


class Service(BaseModel, frozen=True):
    """From a hire date that may be known only to the month or the year."""

    earliest: date
    latest: date
    on: date
    is_from_profile: bool = False

    @property
    def months(self) -> tuple[int, int]:
        """Those completed: the fewest and the most."""
        return _months(self.latest, self.on)[0], _months(self.earliest, self.on)[0]

    @property
    def as_figures(self) -> list[str]:
        """Each length that it may be, as a question would give it. A rule may count in months or in days."""
        lengths = [(*_months(day, self.on), (self.on - day).days) for day in (self.latest, self.earliest)]
        fewest, most = self.months
        between = [f"年资 {months} 个月多" for months in range(fewest + 1, most)]
        ends = [f"年资 {months} 个月{'' if is_exact else '多'}, 年资 {days} 天" for months, is_exact, days in lengths]
        return list(dict.fromkeys([ends[0], *between, ends[1]]))


def hire_date_in(question: str, today: date) -> Period | None:
    """Its span takes in the words that say so."""
    folded = fold(question)
    for each in find_periods(question, today):
        if _A_CUT_OFF.match(folded, each.end):
            continue
        if after := _HIRED_AFTER.match(folded, each.end):
            return Period(each.first, each.last, each.start, after.end())
        if before := _HIRED_BEFORE.search(folded, 0, each.start):
            return Period(each.first, each.last, before.start(), each.end)
    return None


def is_about_hiring(question: str, period: Period) -> bool:
    """Also "hired before 2020", which is nobody's own date and no edition's."""
    before, after = fold(question[: period.start])[-24:], fold(question[period.end :])[:8]
    return bool(re.search(r"\b(?:hired|joined|started|born)\b[^,.?]*\Z", before) or re.search(f"{_HIRED}|出生", after))


def tells_of_joining(question: str) -> bool:
    """As "I started last month" does, which gives no date and yet rules out the profile's."""
    return bool(_TELLS_OF_JOINING.search(fold(question)))


def is_anothers(question: str, hired: Period) -> bool:
    """The hire date is someone else's, and what is asked is the asker's own."""
    folded = fold(question)
    clause, asks = clause_around(folded, hired.start)
    rest = folded.replace(clause, "")
    return (
        not asks and is_about_someone_else(clause) and bool(_ONESELF.search(rest)) and not is_about_someone_else(rest)
    )


def states_service(question: str) -> bool:
    """A bare "after three years" may well be one."""
    durations = (each for each in find_asked(question) if each.quantity.dimension == "duration")
    return any(each.topic == "service" or (not each.topic and each.quantity.unit == "year") for each in durations)


def is_about_someone_else(question: str) -> bool:
    return bool(_SOMEONE_ELSE.search(fold(question)) or _NAMED.search(question))


def speaks_of_oneself(text: str) -> bool:
    return bool(_ONESELF.search(fold(text)))


def asks_for_own_case(question: str, wants_figure: bool) -> bool:
    """Chinese leaves the "I" out. "What is the most that anyone gets?" asks for the whole scale."""
    folded = fold(question)
    is_general = bool(_IN_GENERAL.search(re.sub(r"(?<=[a-z] )when\b", "", folded)))
    return not is_general and (wants_figure or bool(_ONESELF.search(folded)))


def _months(hired: date, on: date) -> tuple[int, bool]:
    """Also whether that day is an anniversary. One on the 31st falls on a shorter month's last day."""
    anniversary = min(hired.day, monthrange(on.year, on.month)[1])
    months = 12 * (on.year - hired.year) + on.month - hired.month - (on.day < anniversary)
    return max(months, 0), on.day == anniversary
