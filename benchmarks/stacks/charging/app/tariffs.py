"""The price of a kilowatt-hour at each station, from SQLite."""

import json
import logging
import os
import signal
import socket
import sqlite3
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from prometheus_client import CONTENT_TYPE_LATEST, Histogram, generate_latest

CONFIG = json.loads(Path("tariffs.json").read_text())
REQUESTS = Histogram(
    "tariffs_request_duration_seconds", "Requests served", ["status"], buckets=[0.025, 0.1, 0.25, 0.5, 1, 2.5, 5]
)
log = logging.getLogger("tariffs")
audit_files = []


def look_up(station):
    if CONFIG["version"] == "3.3.0":
        audit_files.append(Path("price-audit.log").open("a"))  # noqa: SIM115
    with closing(sqlite3.connect("tariffs.db", timeout=CONFIG["busy_timeout_s"])) as database:
        (price,) = database.execute("SELECT price FROM tariff WHERE station = ?", [station]).fetchone()
    if CONFIG["version"] == "3.4.0":
        return {"energy": {"amount": price, "unit": "kWh"}, "currency": "EUR"}
    return {"price_per_kwh": price, "currency": "EUR"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/metrics":
            self.answer(200, generate_latest(), CONTENT_TYPE_LATEST)
            return
        began = time.monotonic()
        try:
            status, body = 200, look_up(self.path.rpartition("/")[2])
        except Exception:
            log.exception("Exception on %s", self.path)
            status, body = 500, {"error": "Internal Server Error"}
        REQUESTS.labels(status).observe(time.monotonic() - began)
        self.answer(status, json.dumps(body).encode(), "application/json")

    def answer(self, status, body, kind):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, pattern, *values):
        if self.path != "/metrics":
            log.info(pattern, *values)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    server = ThreadingHTTPServer(None, Handler, bind_and_activate=False)
    server.socket.close()
    server.socket = socket.socket(fileno=int(os.environ["LISTEN_FD"]))
    server.socket.listen(64)
    server.daemon_threads = False
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=server.shutdown).start())
    log.info("listening, version %s", CONFIG["version"])
    server.serve_forever(0.1)
    server.server_close()
    log.info("shut down")
