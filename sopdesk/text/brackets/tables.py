"""Finds brackets in the rows of a Markdown table."""

import re
from dataclasses import replace

from sopdesk.text.brackets.conditions import Condition, Firmness
from sopdesk.text.brackets.groups import Bracket, Candidate, Group, is_ladder, split_into_groups, terms
from sopdesk.text.brackets.ordinals import conditions_in_rule
from sopdesk.text.brackets.topics import topic_before
from sopdesk.text.fold import fold
from sopdesk.text.quantities import Quantity, find_quantities

_MOST_COLUMNS = 12  # conditions stand on the left
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_RULE = re.compile(r"[|: -]+")
_PARENTHESES = re.compile(r"\((?:单位:|in )?([^()]{1,20})\)")
_UNIT_IN_HEADER = re.compile(
    r"(?P<age>年龄|\bage\b)|(?P<month>月数|\bmonths\b)|(?P<week>周数|\bweeks\b)|(?P<day>[天日]数|\bdays\b)"
    r"|(?P<hour>时数|\bhours\b)|(?P<year>年[数限]|\byears\b|(?:年资|[工司]龄)(?!.{0,4}月))|(?P<occasion>次数)"
    r"|(?P<person>人数|headcount|\b(?:employees|people)\b)|(?P<point>分数|得分|\b(?:score|points)\b)"
    r"|(?P<grade>职[等级]|等级|级别|\b(?:grade|level|band)\b)|(?P<kilometre>公里|\bkm\b)|(?P<mile>\bmiles\b)"
    r"|(?P<dollar>金额|薪资|工资|月薪|\b(?:amount|salary|cost|price|value)\b)"
)
_FROM = re.compile(
    r"起(?![薪算])|^[自从]|\([自从]\)|至少|下限|最[低少]|以上|(?<![未不])满"
    r"|\b(?:from|min|minimum|at least|over|more than|completed)\b"
)
_TO = re.compile(
    r"[迄止]|至(?!少)|到(?![职任])|上限|最[高多]|以下|[未不]满|\b(?:to|max|maximum|less than|under|not over)\b"
)
_EXCLUDES = re.compile(r"不含|[未不]满|less than|under|(?<!not )over|more than")
_WHICH_YEAR = re.compile(r"(?:service )?year(?: of (?:service|employment))?|.{0,4}第几年")
_INDEX = re.compile(r"|#|no\.?|项次|序号|编号|项目?|级距")


def is_table_row(line: str) -> bool:
    return line.lstrip().startswith("|")


def groups_in_table(lines: list[str]) -> list[Group]:
    rules = [at for at, line in enumerate(lines) if _RULE.fullmatch(line.strip()) and "-" in line]
    if len(rules) > 1 and rules[1] > 2:  # two tables with nothing between them
        return groups_in_table(lines[: rules[1] - 1]) + groups_in_table(lines[rules[1] - 1 :])
    header = lines[0].strip() if rules[:1] == [1] else None
    rows = [line.strip() for line in lines[2 if header else 0 :]]
    cells = [_cells(row) for row in rows]
    width = min(max(map(len, cells), default=0), _MOST_COLUMNS)
    titles = [*_cells(header or ""), *[""] * width][:width]
    columns = [[row[at] if at < len(row) else "" for row in cells] for at in range(width)]
    if width > 2 and _INDEX.fullmatch(titles[0]) and all(cell.isdigit() for cell in columns[0]):
        del titles[0], columns[0]
    _join_from_and_to(titles, columns)

    groups = []
    for at, (title, column) in enumerate(zip(titles, columns, strict=True)):
        candidates = _candidates(header, rows, title, column)
        for dimension in dict.fromkeys(candidate.condition.dimension for candidate in candidates):
            found = split_into_groups(c for c in candidates if c.condition.dimension == dimension)
            groups += [group for group in found if at == 0 or _divides_a_scale(group)]
    return groups


def _cells(row: str) -> list[str]:
    return [cell.strip(" *") for cell in _CELL_EDGE.split(fold(row).strip().removeprefix("|").removesuffix("|"))]


def _divides_a_scale(group: Group) -> bool:
    """After the first column, single values and mere ceilings are outcomes (14 days, up to $200), not conditions."""
    if group[0].condition.dimension == "grade":
        return True
    return not is_ladder(group) and sum(not member.condition.is_exact for member in group) * 2 > len(group)


def _join_from_and_to(titles: list[str], columns: list[list[str]]) -> None:
    """Rewrites a "from" column and a "to" column as one column of ranges."""
    for at in range(len(titles) - 1):
        if _FROM.search(titles[at]) and _TO.search(titles[at + 1]) and not _TO.search(titles[at]):
            low_note, high_note = (_note(title) for title in titles[at : at + 2])
            ranges = []
            for low, high in zip(columns[at], columns[at + 1], strict=True):
                if find_quantities(low) and find_quantities(high):
                    ranges.append(f"{low}{low_note} ~ {high}{high_note}")
                else:
                    ranges.append(f"≥{low}{low_note}" if find_quantities(low) else f"≤{high}{high_note}")
            titles[at : at + 2], columns[at : at + 2] = [" ".join(titles[at : at + 2])], [ranges]
            return


def _note(title: str) -> str:
    return "(不含)" if _EXCLUDES.search(title) else "(含)" if re.search("含|not over", title) else ""


def _candidates(header: str | None, rows: list[str], title: str, column: list[str]) -> list[Candidate]:
    unit, candidates, above = _unit_of(title), [], ""
    for row, cell in zip(rows, column, strict=True):
        above = cell = cell or above  # an empty cell is merged with the one above it
        cell = f"year {cell}" if _WHICH_YEAR.fullmatch(title) and re.fullmatch(r"[\d ~–+-]+", cell) else cell
        quantities = [_in_unit(quantity, unit) for quantity in find_quantities(cell)]
        conditions = conditions_in_rule(cell, quantities)
        if conditions and conditions[0].dimension != "number":
            condition = _as_header_says(conditions[0], title)
            before = cell[: condition.start]
            topic = topic_before(before) or topic_before(title)
            outcome = terms(fold(row).replace(above, " "))
            figures = frozenset(q.dimension for q in find_quantities(fold(row).replace(above, " ", 1)))
            candidates.append(Candidate(Bracket(row, header), condition, topic, terms(before), outcome, figures))
    return candidates


def _unit_of(title: str) -> Quantity | None:
    """What a bare 1 would mean under this header: 10,000 yuan under 金額（萬元）."""
    named = _UNIT_IN_HEADER.search(title)
    if named and named.lastgroup == "age":
        return replace(find_quantities("1")[0], unit="age")
    for written in _PARENTHESES.findall(title):
        for attempt in (f"1{written.replace('月', '个月').replace('个个', '个')}", f"{written}1"):
            found = find_quantities(attempt)
            if found and found[0].unit != "number":
                return found[0]
    return replace(find_quantities("1")[0], unit=named.lastgroup) if named and named.lastgroup else None


def _in_unit(quantity: Quantity, unit: Quantity | None) -> Quantity:
    if unit and (quantity.unit == "number" or (quantity.unit, unit.unit) == ("year", "age")):
        return replace(quantity, value=quantity.value * unit.value, unit=unit.unit)
    return quantity


def _as_header_says(condition: Condition, title: str) -> Condition:
    """Under 年資滿 or "Up to", a single value is a bound."""
    if not condition.is_exact or not condition.low or bool(_FROM.search(title)) == bool(_TO.search(title)):
        return condition
    bound = replace(condition.low, inclusive=not _EXCLUDES.search(title), firmness=Firmness.WORDED)
    if _FROM.search(title):
        return replace(condition, low=bound, high=None)
    return replace(condition, low=None, high=bound)
