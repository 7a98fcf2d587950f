"""Picks the bracket of a passage (一年以上未滿三年, "3-5 years") that holds the quantity in a question.

`conditions` reads one bracket's bounds; `prose` and `tables` find the brackets of a passage; `groups` decides which of
them are alternatives to each other; `choice` holds the question's quantity against each group.
"""

from sopdesk.text.brackets.choice import BracketChoice, select_brackets
from sopdesk.text.brackets.groups import Bracket

__all__ = ["Bracket", "BracketChoice", "select_brackets"]
