"""Picks the bracket of a passage (一年以上未滿三年, "3-5 years") that holds the quantity in a question.

`conditions` reads one bracket's bounds; `prose` and `tables` find the brackets of a passage; `groups` decides which of
them are alternatives to each other; `choice` holds the question's quantity against each group.
`labels` does the same for conditions that stand alone, and `transposed` for those along a header. `ordinals` reads
第2年, and `subject` says what else the question is about.
"""

from sopdesk.text.brackets.asked import find_asked
from sopdesk.text.brackets.choice import BracketChoice, select_brackets
from sopdesk.text.brackets.groups import Bracket
from sopdesk.text.brackets.labels import is_label, judge_labels
from sopdesk.text.brackets.subject import is_scale_of_service, subject_of, words_shared
from sopdesk.text.brackets.transposed import own_columns, upright

__all__ = [
    "Bracket",
    "BracketChoice",
    "find_asked",
    "is_label",
    "is_scale_of_service",
    "judge_labels",
    "own_columns",
    "select_brackets",
    "subject_of",
    "upright",
    "words_shared",
]
