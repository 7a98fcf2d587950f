"""Texts that can be brought back, repeats of a side effect, and the vectors of the gap report."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("editions", sa.Column("readers_change", sa.JSON(), nullable=True))
    op.add_column("side_effects", sa.Column("deed", sa.Text(), nullable=True))
    op.create_table(
        "kept_texts",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("document_id", sa.Text(), sa.ForeignKey("documents.id", ondelete="CASCADE"), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("is_undone", sa.Boolean(), nullable=False),
        sa.Column("edition", sa.JSON(), nullable=False),
        sa.Column("original", sa.LargeBinary(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_kept_texts_document_id"), "kept_texts", ["document_id"])
    op.create_table(
        "question_vectors",
        sa.Column("run_id", sa.Text(), sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("embedder", sa.Text(), primary_key=True),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
    )
    if op.get_bind().dialect.name == "postgresql":  # its planner's samples would outlive the rows
        op.execute("ALTER TABLE kept_texts ALTER COLUMN original SET STATISTICS 0")
        op.execute("ALTER TABLE question_vectors ALTER COLUMN vector SET STATISTICS 0")
