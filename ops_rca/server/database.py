"""One code path for SQLite and PostgreSQL: connections, transactions and migrations."""

import hashlib
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy.dialects import postgresql, sqlite

from ops_rca.agent.redaction import Redactor
from ops_rca_connectors.errors import InputError

VERSION_TABLE = "ops_rca_version"
# Away, full or read-only. PostgreSQL's driver calls the last an internal error.
UNAVAILABLE = (sa.exc.OperationalError, sa.exc.InternalError, sa.exc.TimeoutError)
_MIGRATION_LOCK = 0x6F7073726361


def key_of(*parts: object) -> str:
    """A stable id, so that doing the same thing twice writes the same row."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


class Database:
    def __init__(self, url: str) -> None:
        self.url = _checked(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        # SQLite's own waiting for its one write lock sleeps and is unfair, which shows in the slowest answers.
        self._writer = threading.Lock()
        if self.is_sqlite:
            self.engine = sa.create_engine(self.url, connect_args={"timeout": 30}, max_overflow=-1)
            sa.event.listen(self.engine, "connect", lambda raw, _: raw.execute("PRAGMA foreign_keys=ON"))
        else:
            self.engine = sa.create_engine(self.url, pool_pre_ping=True, connect_args={"connect_timeout": 5})

    def migrate(self, redactor: Redactor | None = None) -> None:
        """`redactor` is for what an earlier version stored with its secrets."""
        config = Config(attributes={"redactor": redactor or Redactor.of()})
        config.set_main_option("script_location", str(Path(__file__).parent / "migrations").replace("%", "%%"))
        try:
            if self.is_sqlite:
                self._create_file()
            with self.write() as db:
                if not self.is_sqlite:
                    db.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
                config.attributes["connection"] = db
                command.upgrade(config, "head")
        except CommandError as error:
            raise InputError(f"the database {self.name} was written by a newer ops-rca; upgrade this one") from error
        except (sa.exc.DBAPIError, OSError) as error:
            reason = str(getattr(error, "orig", error)).splitlines()[0]
            raise InputError(f"cannot open the database {self.name}: {reason}") from error

    @property
    def name(self) -> str:
        return self.url.set(query={}).render_as_string(hide_password=True)

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        if not self.is_sqlite:
            with self.engine.begin() as db:
                yield db
            return
        with self._writer, self.engine.begin() as db:
            db.exec_driver_sql("BEGIN IMMEDIATE")
            yield db

    def rows(self, query: sa.Executable) -> list[Any]:
        with self.engine.connect() as db:
            return list(db.execute(query))

    def row(self, query: sa.Executable) -> Any:
        return next(iter(self.rows(query)), None)

    def insert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    def add_new(self, db: sa.Connection, table: sa.Table, **values: Any) -> bool:
        """Insert a row unless its key is taken, and say whether it was new."""
        insert = self.insert(table).values(**values).on_conflict_do_nothing().returning(*table.primary_key)
        return db.execute(insert).first() is not None

    def clock(self) -> sa.ColumnElement[float]:
        """The database's time, so that workers need not agree on theirs."""
        if self.is_sqlite:
            return sa.literal(time.time())
        return sa.cast(sa.extract("epoch", sa.func.clock_timestamp()), sa.Double)

    def _create_file(self) -> None:
        path = Path(self.url.database or "")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        with self.engine.connect() as db:
            db.exec_driver_sql("PRAGMA journal_mode=WAL")


def _checked(url: str) -> sa.URL:
    expected = "the database must be postgresql://USER@HOST/NAME or sqlite:///FILE"
    try:
        parsed = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        raise InputError(expected) from None
    if parsed.get_backend_name() in ("postgres", "postgresql"):
        return parsed.set(drivername="postgresql+psycopg")
    if parsed.drivername == "sqlite" and parsed.database not in (None, "", ":memory:"):
        return parsed
    raise InputError(expected)
