"""How sure each run was of its answer."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("runs", sa.Column("confidence", sa.Float(), nullable=True))
    op.add_column("runs", sa.Column("unsure", sa.Boolean(), nullable=False, server_default=sa.false()))
