"""A search box's words as a condition, for lists that are too long to load."""

import sqlalchemy as sa

from sopdesk.text.fold import tidy, to_simplified, to_traditional

_MOST_WORDS, _LONGEST = 10, 500


def holding(search: str, *columns: sa.ColumnElement[str]) -> sa.ColumnElement[bool]:
    """Each word stands in one of the columns, in either Chinese script."""

    def has(word: str) -> sa.ColumnElement[bool]:
        forms = {word, to_simplified(word), to_traditional(word)}
        return sa.or_(*(column.icontains(form, autoescape=True) for column in columns for form in forms))

    return sa.and_(sa.true(), *map(has, tidy(search[:_LONGEST]).split()[:_MOST_WORDS]))
