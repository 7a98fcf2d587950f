"""Two texts as HTML, each with the words marked that the other lacks."""

import re
from difflib import SequenceMatcher

from markupsafe import Markup

from sopdesk.api.console.answer_html import NUMERALS
from sopdesk.api.console.lines_html import lines_html
from sopdesk.text.sections import Span

# A figure is one word, so that 十 beside 十二 shows as changed on both sides.
_WORD = re.compile(rf"[A-Za-z]+|\d+(?:[.,]\d+)*|[{NUMERALS}]+|\S")
_MOST_COMPARED_EXACTLY = 2000  # words; the time grows with their square


def differences(old: str, new: str) -> tuple[Markup, Markup]:
    before, after = [*_WORD.finditer(old)], [*_WORD.finditer(new)]
    is_long = max(len(before), len(after)) > _MOST_COMPARED_EXACTLY
    matcher = SequenceMatcher(None, [each[0] for each in before], [each[0] for each in after], autojunk=is_long)
    changes = [bounds for kind, *bounds in matcher.get_opcodes() if kind != "equal"] if old and new else []
    removed = [Span(before[start].start(), before[end - 1].end()) for start, end, _, _ in changes if start < end]
    added = [Span(after[start].start(), after[end - 1].end()) for _, _, start, end in changes if start < end]
    return lines_html(old, removed), lines_html(new, added)
