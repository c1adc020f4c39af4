"""A file server, and a client that fetches a small and a large file from it."""

import sys
import threading
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import Counter, Gauge

from ops_rca_scenarios.labs.apps.service import every, log, serve_metrics

PORT = 8000
SIZES = (64, 200_000)
TIMEOUT_SECONDS = 1.5


def serve(address: str) -> None:
    served = Counter("http_requests", "", ["code"]).labels("200")

    class Files(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            size = min(int(self.path[1:]), max(SIZES))
            served.inc()
            log("INFO", f"GET {self.path} 200")
            with suppress(OSError):
                self.send_response_only(200)
                self.end_headers()
                self.wfile.write(bytes(size))

    class Server(ThreadingHTTPServer):
        def server_bind(self) -> None:
            self.socket.bind(self.server_address)  # without the name lookup of the base class

    Server((address, PORT), Files).serve_forever()


def fetch(address: str) -> None:
    success = Gauge("probe_success", "", ["payload_size"])
    timeouts, received = Counter("transfer_timeouts", ""), Counter("transfer_received_bytes", "")

    def once(size: int) -> None:
        began = time.monotonic()
        try:
            with closing(HTTPConnection(address, PORT, timeout=TIMEOUT_SECONDS)) as connection:
                connection.request("GET", f"/{size}")
                received.inc(len(connection.getresponse().read()))
        except (OSError, HTTPException) as error:
            success.labels(size).set(0)
            timeouts.inc()
            log("ERROR", f"transfer of {size} bytes failed after {time.monotonic() - began:.1f} s: {error}")
        else:
            success.labels(size).set(1)
            log("INFO", f"transfer of {size} bytes took {(time.monotonic() - began) * 1000:.0f} ms")

    for turn in every(0.3):
        threading.Thread(target=once, args=(SIZES[turn % 2],)).start()


if __name__ == "__main__":
    role, metrics_port, server_address = sys.argv[1:]
    serve_metrics(metrics_port)
    {"serve": serve, "fetch": fetch}[role](server_address)
