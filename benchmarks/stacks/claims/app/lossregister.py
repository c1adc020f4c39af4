"""Plays the third party, an industry register of losses. It reads its mood from a file and reports nothing."""

import contextlib
import json
import os
import random
import ssl
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

STATE = Path("/srv/state")


def mood():
    return (STATE / "vendor").read_text()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        time.sleep(random.uniform(1, 4) if mood() == "slow" else random.lognormvariate(-3, 0.35))
        status = 503 if mood() == "failing" and random.random() < 0.75 else 200
        self.send_response(status if self.headers["X-Key"] == "live-example" else 401)
        body = json.dumps({"losses": random.choices(range(5), [50, 25, 12, 8, 5])[0]}).encode()
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)


class Server(ThreadingHTTPServer):
    def finish_request(self, request, address):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(STATE / ("expired.pem" if mood() == "expired" else "valid.pem"), STATE / "vendor.key")
        with contextlib.suppress(OSError), context.wrap_socket(request, server_side=True) as secure:
            Handler(secure, address, self)


Server((os.environ["BIND"], 443), Handler).serve_forever()
