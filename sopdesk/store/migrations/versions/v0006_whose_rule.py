"""Whom a document applies to, users' profiles, and conflicts between documents."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("sources", sa.Column("folder_applies_to", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("documents", sa.Column("applies_to", sa.JSON(), nullable=True))
    op.add_column("editions", sa.Column("is_compared", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_table(
        "profiles", sa.Column("user", sa.Text(), primary_key=True), sa.Column("hired_on", sa.Date(), nullable=False)
    )
    sides = ("first", "second")
    op.create_table(
        "conflicts",
        *(
            sa.Column(
                f"{side}_section_id", sa.Integer(), sa.ForeignKey("sections.id", ondelete="CASCADE"), primary_key=True
            )
            for side in sides
        ),
        sa.Column("key", sa.Text(), primary_key=True),
        sa.Column("kind", sa.Text(), nullable=False),
        *(sa.Column(f"{side}_{end}", sa.Integer(), nullable=False) for side in sides for end in ("start", "end")),
    )
    op.create_index(op.f("ix_conflicts_second_section_id"), "conflicts", ["second_section_id"])
    op.create_table(
        "conflict_decisions",
        sa.Column("key", sa.Text(), primary_key=True),
        *(
            sa.Column(
                f"{side}_document_id", sa.Text(), sa.ForeignKey("documents.id", ondelete="CASCADE"), nullable=False
            )
            for side in sides
        ),
        sa.Column("prevails", sa.Text(), nullable=True),
        sa.Column("decided_by", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
    )
    for column in (f"{side}_document_id" for side in sides):
        op.create_index(op.f(f"ix_conflict_decisions_{column}"), "conflict_decisions", [column])
    if op.get_bind().dialect.name == "postgresql":  # its planner's samples would outlive the rows
        op.execute("ALTER TABLE profiles ALTER COLUMN hired_on SET STATISTICS 0")
