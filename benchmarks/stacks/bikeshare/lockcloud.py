"""A stand-in for the smart-lock vendor's HTTPS API. It has no telemetry."""

import random
import ssl
import subprocess
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def certificates(folder, ip):
    """Make a CA, a valid certificate and one that expires at once."""
    key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes"
    sign = "x509 -req -in locks.csr -CA ca.pem -CAkey ca.key -copy_extensions copy"
    for command in (
        f"req -x509 {key} -subj /CN=test-ca -keyout ca.key -out ca.pem",
        f"req {key} -subj /CN=lockcloud -addext subjectAltName=IP:{ip} -keyout locks.key -out locks.csr",
        f"{sign} -days 9 -out valid.pem",
        f"{sign} -days 0 -out expired.pem",
    ):
        subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        time.sleep(random.lognormvariate(-3.1, 0.3))
        self.send_response(503 if random.random() < self.server.failing_share else 200)
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"{}")

    do_POST = do_GET

    def log_message(self, *_):
        pass


class LockCloud(ThreadingHTTPServer):
    failing_share = 0

    def __init__(self, folder, ip, port):
        super().__init__((ip, port), Handler)
        self.folder = folder
        certificates(folder, ip)
        self.present("valid")
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def present(self, certificate):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.folder / f"{certificate}.pem", self.folder / "locks.key")
        self.context = context

    def finish_request(self, request, client_address):
        with suppress(OSError), self.context.wrap_socket(request, server_side=True) as secured:
            Handler(secured, client_address, self)
