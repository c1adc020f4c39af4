"""What every lab service does: serve metrics on loopback and log JSON lines."""

import json
import sys
import time
from collections.abc import Iterator

from prometheus_client import disable_created_metrics, start_http_server

disable_created_metrics()  # type: ignore[no-untyped-call]


def serve_metrics(port: str) -> None:
    start_http_server(int(port), addr="127.0.0.1")


def log(level: str, message: str) -> None:
    sys.stdout.write(json.dumps({"time": time.time(), "level": level, "message": message}) + "\n")
    sys.stdout.flush()


def every(seconds: float) -> Iterator[int]:
    """Count up at a steady pace, without hurrying after a slow turn."""
    turn, due = 0, time.monotonic()
    while True:
        yield turn
        turn, due = turn + 1, max(due + seconds, time.monotonic())
        time.sleep(max(due - time.monotonic(), 0))
