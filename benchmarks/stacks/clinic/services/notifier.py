"""The worker that sends patients their confirmations and recalls. Sending is a short wait."""

import json
import logging
import os
import random
import time
from typing import Any

import greenstalk
from common import database, job_queue, settings
from prometheus_client import Counter, Histogram, start_http_server

log = logging.getLogger("notifier")
JOBS = Counter("notifier_jobs_total", "Jobs handled", ["result"])
DURATION = Histogram("notifier_job_duration_seconds", "Time per job", buckets=(0.1, 0.25, 0.5, 1, 2.5, 5))


def send(message: dict[str, Any]) -> None:
    with database() as connection, connection.cursor() as cursor:
        cursor.execute("SELECT phone FROM patients WHERE id = %s", (message["patient"],))
        if cursor.fetchone()[0] is None:
            log.warning("patient %d has no phone number, falling back to e-mail", message["patient"])
        time.sleep(random.uniform(0.1, 0.25))
        cursor.execute("INSERT INTO notifications (appointment_id) VALUES (%s)", (message.get("appointment"),))
    log.info("sent %s to patient %d", message["kind"], message["patient"])


def consume(queue: greenstalk.Client) -> None:
    while True:
        job = queue.reserve()
        try:
            with DURATION.time():
                send(json.loads(job.body))
        except Exception:
            log.exception("job %d failed, will retry", job.id)
            JOBS.labels("failed").inc()
            queue.release(job, delay=int(settings["RETRY_DELAY"]))
        else:
            JOBS.labels("ok").inc()
            queue.delete(job)


def main() -> None:
    host, port = os.environ["LISTEN"].split(":")
    start_http_server(int(port), host)
    log.info("notifier %s starting, tube %s", os.environ["APP_VERSION"], settings["TUBE"])
    while True:
        try:
            with job_queue(settings["TUBE"]) as queue:
                consume(queue)
        except OSError as error:
            log.error("queue connection lost: %r; reconnecting in 3s", error)
            time.sleep(3)


if __name__ == "__main__":
    main()
