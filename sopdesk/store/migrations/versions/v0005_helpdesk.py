"""Hand-offs and their notices, sensitive topics, verified answers, and what lets a gap close."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_PRIVATE = {
    "handoffs": ("question", "follows", "note"),
    "verified_answers": ("answer",),
    "verified_questions": ("text", "vector"),
    "verified_passages": ("section", "text"),
}


def _refers(name: str, to: str, on_delete: str, **options: bool) -> sa.Column[str]:
    return sa.Column(name, sa.Text(), sa.ForeignKey(to, ondelete=on_delete), **options)  # type: ignore[arg-type]


def upgrade() -> None:
    op.add_column("database_state", sa.Column("curation", sa.Text(), nullable=False, server_default=""))
    op.add_column("knowledge_bases", sa.Column("contact", sa.Text(), nullable=False, server_default=""))
    op.add_column("users", sa.Column("email", sa.Text()))
    for name in ("knowledge_base_id", "nearest_document_id", "topic", "sure_of", "gap_status", "gap_stamp"):
        op.add_column("runs", sa.Column(name, sa.Text()))
    op.add_column("runs", sa.Column("searched", sa.JSON()))
    op.create_table(
        "sensitive_topics", sa.Column("name", sa.Text(), primary_key=True), sa.Column("spec", sa.JSON(), nullable=True)
    )
    op.create_table(
        "handoffs",
        sa.Column("id", sa.Text(), primary_key=True),
        _refers("run_id", "runs.id", "SET NULL"),
        _refers("knowledge_base_id", "knowledge_bases.id", "SET NULL"),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("user", "question", "status")),
        *(sa.Column(name, sa.Text()) for name in ("shown_name", "follows", "note", "topic", "taken_by")),
        sa.Column("replies", sa.JSON(), nullable=False),
        sa.Column("ended_at", sa.DateTime()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.UniqueConstraint("run_id"),
    )
    op.create_table(
        "handoff_recipients",
        _refers("handoff_id", "handoffs.id", "CASCADE", primary_key=True),
        _refers("user", "users.name", "CASCADE", primary_key=True),
    )
    op.create_table(
        "notices",
        sa.Column("id", sa.Text(), primary_key=True),
        _refers("handoff_id", "handoffs.id", "CASCADE", nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("address", sa.Text()),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
    )
    op.create_table(
        "verified_answers",
        sa.Column("id", sa.Text(), primary_key=True),
        _refers("knowledge_base_id", "knowledge_bases.id", "CASCADE", nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("verified_by", sa.Text(), nullable=False),
        sa.Column("verified_at", sa.DateTime(), nullable=False),
        sa.Column("holds_from", sa.Date()),
    )
    op.create_table(
        "verified_questions",
        _refers("answer_id", "verified_answers.id", "CASCADE", primary_key=True),
        sa.Column("position", sa.Integer(), primary_key=True),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("text", "embedder")),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "verified_passages",
        _refers("answer_id", "verified_answers.id", "CASCADE", primary_key=True),
        sa.Column("position", sa.Integer(), primary_key=True),
        _refers("document_id", "documents.id", "SET NULL"),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("document", "section", "text")),
        *(sa.Column(name, sa.JSON(), nullable=False) for name in ("place", "groups")),
    )
    op.create_index(op.f("ix_verified_passages_document_id"), "verified_passages", ["document_id"])
    if op.get_bind().dialect.name == "postgresql":  # its planner's samples would outlive the rows
        for table, columns in _PRIVATE.items():
            for column in columns:
                op.execute(f"ALTER TABLE {table} ALTER COLUMN {column} SET STATISTICS 0")
