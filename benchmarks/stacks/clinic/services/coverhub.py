"""The third party: an insurance eligibility API. Nothing is collected from it."""

import contextlib
import os
import random
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from common import settings


class Eligibility(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        status, body = 200, b'{"eligible":true}'
        if random.random() < float(settings["THROTTLED_SHARE"]):
            status, body = 429, b'{"error":"rate limit exceeded"}'
        elif random.random() < 0.01:
            status, body = 503, b'{"error":"try again"}'
        else:
            time.sleep(float(settings["LATENCY"]) * random.lognormvariate(0, 0.25))
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)


if __name__ == "__main__":
    host, port = os.environ["LISTEN"].split(":")
    ThreadingHTTPServer((host, int(port)), Eligibility).serve_forever()
