"""The service's tables as they are today. Change them only together with a new file in migrations/versions."""

import sqlalchemy as sa

metadata = sa.MetaData()
_Json = sa.JSON(none_as_null=True)

runs = sa.Table(
    "ops_rca_runs",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False, index=True),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("task", _Json, nullable=False),
    sa.Column("link_key", sa.Text, nullable=False),
    sa.Column("attempts", sa.Integer, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False, index=True),
    sa.Column("finished_at", sa.Double),
    sa.Column("outcome", sa.Text),
    sa.Column("summary", sa.Text),
    sa.Column("pause", _Json),
    sa.Column("decisions", _Json, nullable=False),
    sa.Column("result", sa.Text),
    sa.Column("incident_at", sa.Double),  # gives the day of the times in `summary`, which are in UTC
    sa.Column("feedback", _Json),
    sa.Column("state_now", _Json),  # what the latest "check again" measured
)

progress = sa.Table(
    "ops_rca_progress",
    metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("run_id", sa.ForeignKey(runs.c.id, ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("text", sa.Text, nullable=False),
)

alerts = sa.Table(
    "ops_rca_alerts",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("labels", _Json, nullable=False),
    sa.Column("summary", sa.Text, nullable=False),
    sa.Column("starts_at", sa.Double, nullable=False, index=True),
    sa.Column("ends_at", sa.Double),
    sa.Column("received_at", sa.Double, nullable=False),
    sa.Column("entity", sa.Text),
    sa.Column("run_id", sa.ForeignKey(runs.c.id, ondelete="CASCADE"), index=True),
    # False when the alert was only filed under the run because too many diagnoses had been started.
    sa.Column("related", sa.Boolean),
    sa.Column("link", sa.Text),
    sa.Column("cap", sa.Integer),  # the number of diagnoses that was allowed then
    sa.Column("pagerduty_id", sa.Text),
)

threads = sa.Table(
    "ops_rca_threads",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("platform", sa.Text, nullable=False),
    sa.Column("channel", sa.Text, nullable=False),
    sa.Column("root", sa.Text, index=True),  # the first message; empty until ours has been sent
    sa.Column("run_id", sa.Text),  # the latest diagnosis
    sa.Column("question", _Json),  # what we asked back, until it is answered
    sa.Column("used_at", sa.Double, nullable=False),
)

posts = sa.Table(
    "ops_rca_posts",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("thread_id", sa.ForeignKey(threads.c.id, ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("message", _Json, nullable=False),
    sa.Column("status", sa.Text, nullable=False),  # waiting, sending (it may have arrived), sent or failed
    sa.Column("created_at", sa.Double, nullable=False),
)

workers = sa.Table(
    "ops_rca_workers",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("takes_jobs", sa.Boolean, nullable=False),
    sa.Column("seen_at", sa.Double, nullable=False),
    sa.Column("taken_over_at", sa.Double, nullable=False),
)
