"""The injections. Each is a context manager: entering it starts the fault, leaving it repairs the stack."""

import contextlib
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager

import greenstalk
from changes import edit_apache, note
from stack import CLIENT, ROOT, Stack, sql


@contextmanager
def killed(stack: Stack, name: str) -> Iterator[None]:
    stack.stop(name, signal.SIGKILL)
    yield
    stack.start(name)


@contextmanager
def hung(stack: Stack, name: str) -> Iterator[None]:
    stack.send(name, signal.SIGSTOP)
    yield
    stack.send(name, signal.SIGCONT)


@contextmanager
def stale_replica(stack: Stack) -> Iterator[None]:
    stack.stop("portal-2")
    stack.start("portal-2", RECORDS_URL="http://patient-api:8000")
    yield
    stack.stop("portal-2")
    stack.start("portal-2")


@contextmanager
def wrong_backend_port(stack: Stack) -> Iterator[None]:
    edit_apache(stack, "Standardise backend ports", ":8000 ", ":8080 ", guilty=True)
    yield
    edit_apache(stack, "Restore the previous httpd.conf", ":8080 ", ":8000 ")


@contextmanager
def table_locked(_: Stack) -> Iterator[None]:
    with subprocess.Popen(CLIENT, stdin=subprocess.PIPE, text=True, bufsize=1) as console:
        print("LOCK TABLES clinic.appointments WRITE;", file=console.stdin)
        yield


@contextmanager
def read_only(_: Stack) -> Iterator[None]:
    sql("SET GLOBAL read_only = 1")
    yield
    sql("SET GLOBAL read_only = 0")


@contextmanager
def index_lost(stack: Stack) -> Iterator[None]:
    statement = "ALTER TABLE clinic.visits ALTER INDEX ix_visits_patient IGNORED;"
    note(stack, "mariadb", "migration", "Migration 0087: retire unused indexes", f"+{statement}", guilty=True)
    sql(statement)
    yield
    statement = statement.replace("IGNORED", "NOT IGNORED")
    note(stack, "mariadb", "migration", "Migration 0088: restore ix_visits_patient", f"+{statement}")
    sql(statement)


@contextmanager
def volume_full(_: Stack) -> Iterator[None]:
    filler = ROOT / "documents" / "scans.tar"
    with contextlib.suppress(OSError), filler.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(1 << 20))
            time.sleep(0.3)
    yield
    filler.unlink()


@contextmanager
def third_party(stack: Stack, **values: str) -> Iterator[None]:
    old = dict(stack.settings["coverhub"])
    stack.configure("coverhub", **values)
    yield
    stack.configure("coverhub", **old)


@contextmanager
def job(stack: Stack, name: str, summary: str = "", guilty: bool = True) -> Iterator[None]:
    if summary:
        note(stack, "reports", "job", summary, guilty=guilty)
    ticket = ROOT / "spool" / name
    ticket.touch()
    yield
    ticket.unlink(missing_ok=True)
    time.sleep(4)


@contextmanager
def queue_flooded(stack: Stack) -> Iterator[None]:
    with job(stack, "flu_recall"):
        yield
    queue = greenstalk.Client(("beanstalkd", 11300), watch="notifications")
    with queue, contextlib.suppress(greenstalk.TimedOutError):
        while True:  # Jobs that are not deleted go back to the tube when this connection closes.
            waiting = queue.reserve(0)
            if "recall" in waiting.body:
                queue.delete(waiting)
