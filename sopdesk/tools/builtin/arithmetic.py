"""A calculator for exact numbers and dates. It parses its own small grammar and runs nothing else."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from fractions import Fraction

from sopdesk.errors import InvalidInputError, TooLargeError
from sopdesk.text.fold import fold
from sopdesk.text.numerals import NUMBER, parse_number
from sopdesk.tools.builtin.operations import FUNCTIONS, Value, apply_function, apply_operator, as_text, checked

SYNTAX = (
    "One expression in exact decimals, without units or thousands separators: + - * / // % ** and parentheses, 15% "
    "for a percentage, round(x, places) (half up), floor, ceil, abs, min, max and sum. Dates are written 2024-03-01: "
    "today(), days_between(start, end), months_between(start, end) and years_between(start, end) (completed ones), "
    "add_days(date, n), add_months(date, n) and add_years(date, n); a date minus a date gives days."
)
LONGEST_EXPRESSION = 1000
DEEPEST_NESTING = 40

_SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-", "–": "-", **dict.fromkeys("“”‘’'", '"')})
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴-⁹]+")
# Unless it is quoted, a date needs a likely year: 3600/30/8 and 5000-20-10 are sums.
_DATE = r'(?:(?:19|2[01])[0-9]{2}(?:-[0-9]{1,2}-|/(?:0?[1-9]|1[0-2])/)|(?<=")[0-9]{4}-[0-9]{1,2}-)[0-9]{1,2}(?![0-9.])'
_TOKEN = re.compile(
    f'"?(?P<date>{_DATE})"?'
    r"|(?P<number>[0-9]+(?:\.[0-9]+)?|\.[0-9]+)|(?P<name>[a-z_]+)|(?P<sign>\*\*|//|[-+*/%^(),\[\]])|(?P<other>\S)"
)
_GROUPED = re.compile(rf"(?<![0-9.])(?:(?P<date>{_DATE})|[1-9][0-9]{{0,2}}(?:,[0-9]{{3}})+(?![0-9]))")
_LIST_FUNCTIONS = ("min", "max", "sum")


@dataclass(frozen=True)
class _Token:
    kind: str
    text: str


def calculate(expression: str, today: date) -> str:
    """The result in plain notation, or as an ISO date. Only one that never ends (1/3) is rounded, to 12 places."""
    if len(expression) > LONGEST_EXPRESSION:
        raise TooLargeError(f"The expression is over {LONGEST_EXPRESSION} characters. Work it out in several steps.")
    return as_text(_Parser(_tokens(expression), today).whole())


def _tokens(expression: str) -> list[_Token]:
    text = _SUPERSCRIPTS.sub(r"^\g<0>", expression)  # or NFKC would turn 2³ into 23
    text = unicodedata.normalize("NFKC", text).lower().translate(_SIGNS).strip().removesuffix("=")
    text = _GROUPED.sub(_without_separators, text)
    tokens = [_Token(str(match.lastgroup), match[0].strip('"') or '"') for match in _TOKEN.finditer(text)]
    if not tokens:
        raise InvalidInputError("The expression is empty. Give one such as 36000 / 30 * 2.")
    return tokens


def _without_separators(number: re.Match[str]) -> str:
    """Among the arguments of max(1,200) a comma could be either, unless spaces or zeros show which it is."""
    if number["date"]:
        return number[0]
    text, opened = number.string, list[int]()
    for at, character in enumerate(text[: number.start()]):
        if character == "(":
            opened.append(at)
        elif character == ")" and opened:
            opened.pop()
    is_argument = bool(opened) and text[: opened[-1]].rstrip().endswith(_LIST_FUNCTIONS)
    if is_argument and ", " not in text[opened[-1] :] and not re.fullmatch(r"[0-9]+(?:,0[0-9]{2})+", number[0]):
        raise InvalidInputError(
            f"{number[0]} could be one number or several. Leave out thousands separators, and put a space after "
            "each comma between arguments."
        )
    return number[0].replace(",", "")


class _Parser:
    """Recursive descent, with Python's precedence; each method reads one level and returns its value."""

    def __init__(self, tokens: list[_Token], today: date) -> None:
        self._tokens = [_Token("end", ""), *reversed(tokens)]  # the next token is the last
        self._today = today
        self._depth = 0

    def whole(self) -> Value:
        value = self._sum()
        if self._tokens[-1].kind != "end":
            raise self._unexpected("an operator such as + or *")
        return value

    def _sum(self) -> Value:
        value = self._product()
        while sign := self._take("+", "-"):
            value = apply_operator(sign, value, self._product())
        return value

    def _product(self) -> Value:
        value = self._signed()
        while sign := self._take("*", "/", "//", "%"):
            value = apply_operator(sign, value, self._signed())
        return value

    def _signed(self) -> Value:
        self._depth += 1
        if self._depth > DEEPEST_NESTING:
            raise TooLargeError(f"The expression nests over {DEEPEST_NESTING} deep. Work it out in several steps.")
        if sign := self._take("+", "-"):
            value = apply_operator("*", Fraction(-1 if sign == "-" else 1), self._signed())
        else:
            value = self._percentage()
            if self._take("**", "^"):
                value = apply_operator("**", value, self._signed())
        self._depth -= 1
        return value

    def _percentage(self) -> Value:
        """A % with no operand straight after it is a percentage; with one, it is a remainder."""
        value = self._operand()
        if self._tokens[-1].text == "%" and self._tokens[-2].kind in ("sign", "end") and self._tokens[-2].text != "(":
            self._take("%")
            return apply_operator("/", value, Fraction(100))
        return value

    def _operand(self) -> Value:
        kind = self._tokens[-1].kind
        if kind == "number":
            return checked(Fraction(self._tokens.pop().text))
        if kind == "date":
            return _date(self._tokens.pop().text)
        if kind == "name":
            return self._call(self._tokens.pop().text)
        if not self._take("("):
            raise self._unexpected("a number, a date such as 2024-03-01 or a function")
        value = self._sum()
        self._expect(")")
        return value

    def _call(self, name: str) -> Value:
        if name == "today":
            if self._take("("):
                self._expect(")")
            return self._today
        if name not in FUNCTIONS:
            raise InvalidInputError(
                f"'{name[:40]}' is unknown. Leave out units, and use: today, {', '.join(FUNCTIONS)}."
            )
        self._expect("(")
        in_brackets = self._take("[")
        arguments = [self._sum()]
        while self._take(","):
            arguments.append(self._sum())
        if in_brackets:
            self._expect("]")
        self._expect(")")
        return apply_function(name, arguments)

    def _take(self, *signs: str) -> str | None:
        return self._tokens.pop().text if self._tokens[-1].text in signs else None

    def _expect(self, sign: str) -> None:
        if not self._take(sign):
            raise self._unexpected(f"'{sign}'")

    def _unexpected(self, wanted: str) -> InvalidInputError:
        token = self._tokens[-1]
        found = "the end of the expression" if token.kind == "end" else repr(token.text[:40])
        return InvalidInputError(f"Expected {wanted} but found {found}. Write one expression, without units or words.")


def _date(text: str) -> date:
    if "/" in text:
        raise InvalidInputError(f"{text} could be a date or a division. Write a date with -, or put spaces around /.")
    try:
        return date(*map(int, text.split("-")))
    except ValueError:
        raise InvalidInputError(f"{text} is not a date. To subtract, put spaces around each minus sign.") from None


_ASKING = re.compile(
    r"请问|请|麻烦|帮我|帮忙|[计试]?算一?下|计算|算算?|等于|[是为得]?(?:多少|几)|是|[呢啊呀]|谢谢|[你您]好"
    r"|\b(?:hi|hello|please|what is|what.?s|how much is|calculate|compute|equals?)\b|[=?!:。]|[,.](?![0-9])|(?<![0-9]),"
)
_OPERATOR_WORDS = re.compile(
    r"(?P<plus>加上?|\bplus\b)|(?P<minus>减[去掉]?|\bminus\b)|(?P<over>除以|\bdivided by\b)"
    r"|(?P<times>乘[以上]?|\b(?:times|multiplied by)\b|(?<=%) ?of\b|(?<=[0-9 )])x(?=[0-9 (]))"
)
_OPERATOR_SIGNS = {"plus": "+", "minus": "-", "over": "/", "times": "*"}
_WRITTEN_NUMBER = re.compile(NUMBER)
_BARE = re.compile(r"[-+(]*[0-9.][-+*/%^()0-9., ]*[0-9%)]")
_OPERATION = re.compile(r"[0-9%)] *[-+*/%^]+[ (-]*[0-9.]")
_DATE_OR_CODE = re.compile(
    rf"(?<![0-9])(?:{_DATE}|[0-9]{{1,2}}/[0-9]{{1,2}}/20[0-9]{{2}})|(?<![0-9.,])0[0-9]|\.[0-9]+\.|[0-9] +[0-9]"
)
_RANGE_OR_DAY = re.compile(r"[0-9.,]+(?:-[0-9.,]+)+|(?:1[01][0-9]/)?[1-9][0-9]?/[1-9][0-9]?")
_ASKS_FOR_RESULT = re.compile("[=算]|等于|多少|calculate|compute|what|how much|equal|[减除]|minus|divided")


def find_arithmetic(question: str) -> str | None:
    """The expression, when the question asks for a sum and nothing else."""
    if len(question) > LONGEST_EXPRESSION:
        return None
    folded = fold(_SUPERSCRIPTS.sub(r"^\g<0>", question)).translate(_SIGNS)
    text = _OPERATOR_WORDS.sub(lambda word: _OPERATOR_SIGNS[str(word.lastgroup)], _ASKING.sub(" ", folded))
    text = " ".join(_WRITTEN_NUMBER.sub(_in_digits, text).split())
    if not _BARE.fullmatch(text.replace(" ", "")) or not _OPERATION.search(text) or _DATE_OR_CODE.search(text):
        return None
    # On their own, 3-5 and 12/25 are a range and a date.
    if _RANGE_OR_DAY.fullmatch(text) and "÷" not in question and not _ASKS_FOR_RESULT.search(folded):
        return None
    return text


def sum_asked(question: str, today: date) -> tuple[str, str] | None:
    """The expression and its result."""
    with suppress(InvalidInputError):
        return (expression, calculate(expression, today)) if (expression := find_arithmetic(question)) else None
    return None


def _in_digits(number: re.Match[str]) -> str:
    value = None if number[0][0].isdigit() and number[0].isascii() else parse_number(number[0])
    return number[0] if value is None else f"{value:f}"
