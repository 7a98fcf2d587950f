import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sopdesk.parsing.blocks import Table
from sopdesk.parsing.readers.grid import EMPTY, Cell, table_blocks
from sopdesk.parsing.readers.sheet_layout import sheet_blocks

KINDS = st.sampled_from(["empty", "as left", "as above", "word{}.", "9{}.", "label{}:"])
PLANS = st.integers(1, 5).flatmap(lambda width: st.lists(st.lists(KINDS, min_size=width, max_size=width), max_size=7))


@pytest.mark.parametrize("arrange", [table_blocks, sheet_blocks])
@settings(derandomize=True, deadline=None, max_examples=300)
@given(plan=PLANS)
def test_no_cell_is_lost_and_rows_are_equally_long(arrange, plan):
    cells = {}
    for row, kinds in enumerate(plan):
        for column, kind in enumerate(kinds):
            known = {"empty": None, "as left": (row, column - 1), "as above": (row - 1, column)}
            cells[row, column] = cells.get(known[kind], EMPTY) if kind in known else Cell.of(kind.format(len(cells)))
    blocks = arrange([[cells[row, column] for column in range(len(kinds))] for row, kinds in enumerate(plan)])
    assert all(cell.text in str(blocks) for cell in cells.values())
    assert all(len(set(map(len, block.rows))) == 1 for block in blocks if isinstance(block, Table))
