"""What A2A, MCP, OpenAI-style clients and the console store."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("runs", sa.Column("as_of", sa.Date(), nullable=True))
    op.add_column("runs", sa.Column("step_count", sa.Integer(), nullable=True))
    for name in ("door", "endpoint_id", "context_id", "message_id"):
        op.add_column("runs", sa.Column(name, sa.Text(), nullable=True))
    op.create_index(op.f("ix_runs_context_id"), "runs", ["context_id"], unique=False)
    op.add_column("approvals", sa.Column("message_id", sa.Text(), nullable=True))
    op.add_column("agents", sa.Column("a2a", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("tool_servers", sa.Column("offered", sa.JSON(), nullable=False, server_default="[]"))
    op.create_table(
        "key_sessions",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("key_id", sa.Text(), nullable=True),
        sa.Column("proof", sa.Text(), nullable=True),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["key_id"], ["keys.id"], name=op.f("fk_key_sessions_key_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_key_sessions")),
    )
