"""Alembic's entry point. `Database.migrate` hands it a connection that already holds the lock."""

from alembic import context

from ops_rca.server.database import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
