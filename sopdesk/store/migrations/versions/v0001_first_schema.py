"""The first schema, with the knowledge base and the agent `default`."""

import uuid
from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    _create_tables()
    _create_run_tables()
    _create_trace_trigger()
    _create_service_tables()
    _create_agent_tables()
    _keep_text_out_of_statistics()
    _add_default_agent()
    op.execute(sa.text("INSERT INTO database_state VALUES (:id, 1, 0)").bindparams(id=uuid.uuid4().hex))
    op.execute(
        sa.text(
            "INSERT INTO knowledge_bases (id, name, description, access, groups, created_at) "
            "VALUES (:id, 'default', '', 'open', '[]', :now)"
        ).bindparams(id=uuid.uuid4().hex, now=datetime.now(UTC).replace(tzinfo=None))
    )


def _create_tables() -> None:
    op.create_table(
        "conversations",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("user", sa.Text, nullable=False, index=True),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "database_state",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("epoch", sa.Integer, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
    )
    op.create_table(
        "index_changes",
        sa.Column("document_id", sa.Text, primary_key=True),
        sa.Column("revision", sa.Integer, nullable=False, index=True),
    )
    op.create_table(
        "knowledge_bases",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        sa.Column("description", sa.Text, nullable=False),
        sa.Column("access", sa.Text, nullable=False),
        sa.Column("groups", sa.JSON, nullable=False),
        sa.Column("owner", sa.Text),
        sa.Column("embedder", sa.Text),
        sa.Column("dimension", sa.Integer),
        sa.Column("previous_embedder", sa.Text),
        sa.Column("previous_dimension", sa.Integer),
        sa.Column("reindexed_at", sa.DateTime),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "users",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("groups", sa.JSON, nullable=False),
        sa.Column("display_name", sa.Text),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "glossary",
        sa.Column("knowledge_base_id", sa.Text, _part_of("knowledge_bases.id"), primary_key=True),
        sa.Column("term", sa.Text, primary_key=True),
        sa.Column("means", sa.JSON, nullable=False),
    )
    op.create_table(
        "keys",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("user", sa.Text, _part_of("users.name"), nullable=False),
        sa.Column("digest", sa.Text, nullable=False, unique=True),
        sa.Column("revoked_at", sa.DateTime),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "sources",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("knowledge_base_id", sa.Text, _part_of("knowledge_bases.id"), nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("location", sa.Text),
        sa.Column("folder_groups", sa.JSON, nullable=False),
        sa.UniqueConstraint("knowledge_base_id", "name"),
    )
    op.create_table(
        "documents",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("knowledge_base_id", sa.Text, _part_of("knowledge_bases.id"), nullable=False, index=True),
        sa.Column("source_id", sa.Text, _part_of("sources.id"), nullable=False),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("expires_on", sa.Date),
        sa.Column("superseded_by", sa.Text),
        sa.Column("successor_moved", sa.JSON),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.UniqueConstraint("source_id", "path"),
    )
    op.create_table(
        "document_groups",
        sa.Column("document_id", sa.Text, _part_of("documents.id"), primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
    )
    op.create_table(
        "editions",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("document_id", sa.Text, _part_of("documents.id"), nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("effective_from", sa.Date),
        sa.Column("effective_until", sa.Date),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("recipe", sa.Text, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("warnings", sa.JSON, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.UniqueConstraint("document_id", "number"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "abbreviations",
        sa.Column("edition_id", sa.Integer, _part_of("editions.id"), primary_key=True),
        sa.Column("term", sa.Text, primary_key=True),
        sa.Column("means", sa.Text, nullable=False),
    )
    op.create_table(
        "edition_contents",
        sa.Column("edition_id", sa.Integer, _part_of("editions.id"), primary_key=True),
        sa.Column("markdown", sa.Text, nullable=False),
        sa.Column("original", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "sections",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("edition_id", sa.Integer, _part_of("editions.id"), nullable=False, index=True),
        sa.Column("headings", sa.JSON, nullable=False),
        sa.Column("pages", sa.JSON, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "chunks",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("section_id", sa.Integer, _part_of("sections.id"), nullable=False, index=True),
        sa.Column("start", sa.Integer, nullable=False),
        sa.Column("end", sa.Integer, nullable=False),
        sa.Column("embedder", sa.Text, nullable=False),
        sa.Column("vector", sa.LargeBinary, nullable=False),
        sqlite_autoincrement=True,
    )


def _create_run_tables() -> None:
    op.create_table(
        "runs",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("conversation_id", sa.Text, _part_of("conversations.id"), nullable=False, index=True),
        sa.Column("agent", sa.Text, nullable=False),
        sa.Column("agent_version", sa.Integer),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("stop_reason", sa.Text),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("usage", sa.JSON, nullable=False),
        sa.Column("turns", sa.JSON, nullable=False),
        sa.Column("duration_ms", sa.Integer, nullable=False),
        sa.Column("request_key", sa.Text, unique=True),
        sa.Column("request_digest", sa.Text),
        sa.Column("rating", sa.Text),
        sa.Column("comment", sa.Text),
        sa.Column("alive_at", sa.DateTime, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False, index=True),
    )
    op.create_table(
        "run_traces",
        sa.Column("run_id", sa.Text, _part_of("runs.id"), primary_key=True),
        sa.Column("reply", sa.JSON, nullable=False),
        sa.Column("state", sa.Text),
    )
    op.create_table(
        "run_documents",
        sa.Column("run_id", sa.Text, _part_of("runs.id"), primary_key=True),
        sa.Column("document_id", sa.Text, _part_of("documents.id"), primary_key=True, index=True),
    )
    op.create_table(
        "approvals",
        sa.Column("run_id", sa.Text, _part_of("runs.id"), primary_key=True),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("approved", sa.Boolean, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "side_effects",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("run_id", sa.Text, _part_of("runs.id"), nullable=False, index=True),
        sa.Column("tool", sa.Text, nullable=False),
        sa.Column("result", sa.JSON),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )


def _create_trace_trigger() -> None:
    forget = "DELETE FROM run_traces WHERE run_id = OLD.run_id;"
    action = f"BEGIN {forget} END"
    if op.get_bind().dialect.name == "postgresql":
        op.execute(
            f"CREATE FUNCTION forget_trace() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN {forget} RETURN NULL; END'"
        )
        action = "EXECUTE FUNCTION forget_trace()"
    op.execute(f"CREATE TRIGGER forget_trace AFTER DELETE ON run_documents FOR EACH ROW {action}")


def _keep_text_out_of_statistics() -> None:
    """PostgreSQL's planner keeps samples of each column, and they outlive the rows."""
    if op.get_bind().dialect.name == "postgresql":
        texts = {
            "sections": ["text"],
            "edition_contents": ["markdown", "original"],
            "editions": ["title"],
            "chunks": ["vector"],
            "abbreviations": ["term", "means"],
            "run_traces": ["state"],
            "job_files": ["data"],
            "attachments": ["text", "picture"],
            "workspace_files": ["text"],
        }
        for table, columns in texts.items():
            for column in columns:
                op.execute(f"ALTER TABLE {table} ALTER COLUMN {column} SET STATISTICS 0")


def _create_service_tables() -> None:
    op.create_table(
        "revisions",
        sa.Column("revision", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("token", sa.Text, nullable=False),
    )
    op.create_table(
        "sessions",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("user", sa.Text, _part_of("users.name"), nullable=False),
        sa.Column("expires_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "jobs",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("knowledge_base_id", sa.Text, _part_of("knowledge_bases.id"), nullable=False),
        sa.Column("user", sa.Text, nullable=False),
        sa.Column("caller", sa.JSON, nullable=False),
        sa.Column("embedder", sa.Text),
        sa.Column("options", sa.JSON, nullable=False),
        sa.Column("status", sa.Text, nullable=False, index=True),
        sa.Column("error", sa.Text),
        sa.Column("done", sa.Double, nullable=False),
        sa.Column("total", sa.Integer, nullable=False),
        sa.Column("document", sa.Text),
        sa.Column("lease", sa.Text, unique=True),
        sa.Column("free_at", sa.DateTime, nullable=False),
        sa.Column("finished_at", sa.DateTime),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "job_files",
        sa.Column("job_id", sa.Text, _part_of("jobs.id"), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("is_url", sa.Boolean, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("outcome", sa.JSON),
        sa.Column("data", sa.LargeBinary),
    )
    op.create_table(
        "credentials",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("ciphertext", sa.Text),
        sa.Column("variable", sa.Text),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "audit_log",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("target", sa.Text, nullable=False),
        sa.Column("details", sa.JSON, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "rate_limits",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("full_at", sa.Double, nullable=False),
    )


def _create_agent_tables() -> None:
    op.create_table(
        "agents",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("name_clash", sa.Boolean, nullable=False),
        sa.Column("access", sa.Text, nullable=False),
        sa.Column("groups", sa.JSON, nullable=False),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("draft", sa.JSON, nullable=False),
        sa.Column("published_version", sa.Integer),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "agent_versions",
        sa.Column("agent_id", sa.Text, _part_of("agents.id"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("spec", sa.JSON, nullable=False),
        sa.Column("replaced", sa.Integer),
        sa.Column("note", sa.Text, nullable=False),
        sa.Column("published_by", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "named_models",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("spec", sa.JSON, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "tool_servers",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("address", sa.JSON, nullable=False),
        sa.Column("sealed", sa.Text),
        sa.Column("enabled", sa.Boolean, nullable=False),
        sa.Column("groups", sa.JSON, nullable=False),
        sa.Column("read_only", sa.JSON, nullable=False),
        sa.Column("tools", sa.JSON, nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("revision", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("document", sa.JSON),
    )
    op.create_table(
        "attachments",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("user", sa.Text, nullable=False, index=True),
        sa.Column("conversation_id", sa.Text, _part_of("conversations.id"), index=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("picture", sa.LargeBinary),
    )
    op.create_table(
        "workspace_files",
        sa.Column("user", sa.Text, primary_key=True),
        sa.Column("path", sa.Text, primary_key=True),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
    )


def _add_default_agent() -> None:
    # The last three are offered only where mail is set up, or a question has attachments.
    tools = ("search_docs", "calculator", "send_email", "analyze_text_file", "analyze_image")
    spec = {
        "display_name": "sopdesk",
        "description": "Answers from the company's HR and SOP documents.",
        "tools": [{"name": name, "settings": {}} for name in tools],
    }
    values = {"id": uuid.uuid4().hex, "now": datetime.now(UTC).replace(tzinfo=None)}
    for statement in (
        "INSERT INTO agents VALUES (:id, 'default', false, 'open', '[]', '(operator)', :spec, 1, :now)",
        "INSERT INTO agent_versions VALUES (:id, 1, :spec, NULL, 'Built in', '(operator)', :now)",
    ):
        op.execute(sa.text(statement).bindparams(sa.bindparam("spec", spec, sa.JSON), **values))


def _part_of(parent: str) -> sa.ForeignKey:
    return sa.ForeignKey(parent, ondelete="CASCADE")
