"""Postlink, the third party: a price API that has no metrics and no log."""

import json
import random
import secrets
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ROUTINE_FAILURE_SHARE = 0.006


class Carrier(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__(("127.0.12.90", 80), Handler)
        self.token = secrets.token_hex(8)
        self.extra_seconds = 0.0
        self.seconds_between_calls = 0.0
        self.last_call = 0.0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def answer(self, authorization: str | None) -> int:
        time.sleep(random.uniform(0.02, 0.03))
        if authorization != f"Bearer {self.token}":
            return 401
        if time.time() - self.last_call < self.seconds_between_calls:
            return 429
        self.last_call = time.time()
        time.sleep((0.11 + self.extra_seconds) * random.lognormvariate(0, 0.25))
        return 503 if random.random() < ROUTINE_FAILURE_SHARE else 200

    def handle_error(self, request: object, client_address: object) -> None:
        """Callers that time out hang up, which is no error here."""
        if not isinstance(sys.exception(), ConnectionError):
            print(sys.exception(), file=sys.stderr)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Carrier

    def do_GET(self) -> None:
        body = json.dumps(random.randint(390, 1900)).encode()
        self.send_response_only(self.server.answer(self.headers["Authorization"]))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
