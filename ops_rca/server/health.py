"""Whether a request could be stored now. A full or read-only database still answers a query."""

import secrets
import shutil
from pathlib import Path

from ops_rca.server.database import Database
from ops_rca.server.tables import runs

# SQLite logs each page that a request touches, about 20 with the indexes. A smaller write could fit where that cannot.
_PROBE_BYTES = {"sqlite": 128 * 1024, "postgresql": 8 * 1024}
_LEAST_FREE_BYTES = 1024 * 1024


def is_disk_full(database: Database) -> bool:
    """SQLite reuses its log, so on a full disk it takes writes for a little longer and then fails in mid-run."""
    return database.is_sqlite and shutil.disk_usage(Path(database.url.database or "").parent).free < _LEAST_FREE_BYTES


def try_storing(database: Database) -> None:
    """Commit a run and its removal together, so that nobody sees it. Raises what storing a request would."""
    run_id = f"probe-{secrets.token_hex(12)}"
    filling = secrets.token_hex(_PROBE_BYTES[database.url.get_backend_name()] // 2)
    texts = dict.fromkeys(("kind", "status", "title", "link_key"), "")
    with database.write() as db:
        db.execute(
            runs.insert().values(id=run_id, attempts=0, created_at=0, task={}, decisions=[], result=filling, **texts)
        )
        db.execute(runs.delete().where(runs.c.id == run_id))
