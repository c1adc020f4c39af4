"""Back-office jobs. A file in the spool folder starts the job of that name; removing it cancels the job."""

import contextlib
import json
import logging
import os
import random
import threading
import time
from pathlib import Path

import pymysql
from common import database, job_queue, settings
from prometheus_client import Counter, Gauge, start_http_server

log = logging.getLogger("reports")
ROWS = Counter("reports_rows_processed_total", "Rows processed")
RUNS = Counter("reports_job_runs_total", "Finished jobs", ["result"])
RUNNING = Gauge("reports_jobs_running", "Jobs in progress")


def rollup(_: Path) -> None:
    with database() as connection, connection.cursor() as cursor:
        ROWS.inc(cursor.execute("SELECT id FROM patients WHERE id <= %s", (random.randint(150, 250),)))


def visit_export(ticket: Path) -> None:
    with database() as connection, connection.cursor() as cursor:
        for first in range(0, 900_000, 1000):
            if not ticket.exists():
                return
            ROWS.inc(cursor.execute("SELECT * FROM visits WHERE id > %s ORDER BY id LIMIT 1000", (first,)))
            if first % 20_000 == 0:
                log.info("visit_export: at id %d", first)
            time.sleep(0.6)


def room_backfill(ticket: Path) -> None:
    with database() as connection, connection.cursor() as cursor:
        connection.begin()
        ROWS.inc(cursor.execute("UPDATE slots SET room = NULL"))
        for doctor in range(1, 41):
            if not ticket.exists():
                return
            ROWS.inc(cursor.execute("UPDATE slots SET room = %s WHERE doctor_id = %s", (100 + doctor, doctor)))
            log.info("room_backfill: doctor %d of 40", doctor)
            time.sleep(4)
        connection.commit()


def statements(ticket: Path) -> None:
    with contextlib.ExitStack() as cleanup:
        patient = 1
        while ticket.exists():
            try:
                cursor = cleanup.enter_context(database()).cursor()
                ROWS.inc(cursor.execute("SELECT * FROM visits WHERE patient_id = %s", (patient,)))
                if patient % 10 == 0:
                    log.info("statements: %d rendered", patient)
                patient += 1
                time.sleep(0.2)
            except pymysql.OperationalError as error:
                log.warning("statements: patient %d will be retried: %s", patient, error)
                time.sleep(1)


def flu_recall(ticket: Path) -> None:
    with job_queue("notifications") as queue:
        for patient in range(1, 20_001):
            if not ticket.exists():
                return
            queue.put(json.dumps({"kind": "recall", "patient": patient}))
            ROWS.inc()
            if patient % 500 == 0:
                log.info("flu_recall: %d of 20000 patients", patient)
            time.sleep(0.015)


JOBS = {job.__name__: job for job in (rollup, visit_export, room_backfill, statements, flu_recall)}


def run(ticket: Path) -> None:
    log.info("job %s started", ticket.name)
    began = time.monotonic()
    try:
        with RUNNING.track_inprogress():
            JOBS[ticket.name](ticket)
    except Exception:
        log.exception("job %s failed", ticket.name)
        RUNS.labels("failed").inc()
    else:
        log.info("job %s ended after %.2fs", ticket.name, time.monotonic() - began)
        RUNS.labels("ok").inc()
    ticket.unlink(missing_ok=True)


def main() -> None:
    host, port = os.environ["LISTEN"].split(":")
    start_http_server(int(port), host)
    threads: dict[str, threading.Thread] = {}
    due = 0.0
    while True:
        spool = Path(settings["SPOOL_DIR"])
        if time.monotonic() > due:
            (spool / "rollup").touch()
            due = time.monotonic() + 30
        for ticket in spool.iterdir():
            if ticket.name not in threads or not threads[ticket.name].is_alive():
                threads[ticket.name] = threading.Thread(target=run, args=(ticket,), daemon=True)
                threads[ticket.name].start()
        time.sleep(1)


if __name__ == "__main__":
    main()
