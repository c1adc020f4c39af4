"""Feedback and rechecks on runs; links, caps and PagerDuty incidents on alerts, whose texts lose their secrets."""

import sqlalchemy as sa
from alembic import context, op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.add_column("ops_rca_runs", sa.Column("incident_at", sa.Double))
    op.add_column("ops_rca_runs", sa.Column("feedback", sa.JSON))
    op.add_column("ops_rca_runs", sa.Column("state_now", sa.JSON))
    op.add_column("ops_rca_alerts", sa.Column("link", sa.Text))
    op.add_column("ops_rca_alerts", sa.Column("cap", sa.Integer))
    op.add_column("ops_rca_alerts", sa.Column("pagerduty_id", sa.Text))

    db = op.get_bind()
    if db.dialect.name == "sqlite":
        db.exec_driver_sql("PRAGMA secure_delete = on")  # or the old texts would stay in the file's free space
    alerts = sa.table("ops_rca_alerts", *map(sa.column, ("key", "summary", "entity")), sa.column("labels", sa.JSON))
    rows = db.execute(alerts.select()).all()
    before = [{"labels": row.labels, "summary": row.summary, "entity": row.entity} for row in rows]
    for row, old, new in zip(rows, before, context.config.attributes["redactor"].data(before), strict=True):
        if new != old:
            db.execute(alerts.update().where(alerts.c.key == row.key), new)
