"""Runs, alerts, chat threads and workers."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "ops_rca_runs",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False, index=True),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("task", sa.JSON, nullable=False),
        sa.Column("link_key", sa.Text, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False, index=True),
        sa.Column("finished_at", sa.Double),
        sa.Column("outcome", sa.Text),
        sa.Column("summary", sa.Text),
        sa.Column("pause", sa.JSON),
        sa.Column("decisions", sa.JSON, nullable=False),
        sa.Column("result", sa.Text),
    )
    op.create_table(
        "ops_rca_progress",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("run_id", sa.Text, sa.ForeignKey("ops_rca_runs.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("text", sa.Text, nullable=False),
    )
    op.create_table(
        "ops_rca_alerts",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("labels", sa.JSON, nullable=False),
        sa.Column("summary", sa.Text, nullable=False),
        sa.Column("starts_at", sa.Double, nullable=False, index=True),
        sa.Column("ends_at", sa.Double),
        sa.Column("received_at", sa.Double, nullable=False),
        sa.Column("entity", sa.Text),
        sa.Column("run_id", sa.Text, sa.ForeignKey("ops_rca_runs.id", ondelete="CASCADE"), index=True),
        sa.Column("related", sa.Boolean),
    )
    op.create_table(
        "ops_rca_threads",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("platform", sa.Text, nullable=False),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("root", sa.Text, index=True),
        sa.Column("run_id", sa.Text),
        sa.Column("question", sa.JSON),
        sa.Column("used_at", sa.Double, nullable=False),
    )
    op.create_table(
        "ops_rca_posts",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column(
            "thread_id", sa.Text, sa.ForeignKey("ops_rca_threads.id", ondelete="CASCADE"), nullable=False, index=True
        ),
        sa.Column("message", sa.JSON, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
    )
    op.create_table(
        "ops_rca_workers",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("takes_jobs", sa.Boolean, nullable=False),
        sa.Column("seen_at", sa.Double, nullable=False),
        sa.Column("taken_over_at", sa.Double, nullable=False),
    )
