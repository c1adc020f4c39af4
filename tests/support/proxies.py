"""Loopback HTTP servers that stand in front of a real backend, or in its place."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import requests


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    body: bytes


@dataclass
class Front:
    url: str = ""
    seen: list = field(default_factory=list)


@contextmanager
def serving(answer, tls=None):
    """`answer(request)` gives (status, body) or (status, body, headers); the body is JSON, bytes or pieces of bytes."""
    front = Front()

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = Request(self.command, self.path, {k.lower(): v for k, v in self.headers.items()}, sent)
            front.seen.append(request)
            with suppress(OSError):
                status, body, *headers = answer(request)
                body = json.dumps(body).encode() if isinstance(body, dict | list) else body
                self.send_response(status)
                for name, value in {"Content-Type": "application/json", **(headers[0] if headers else {})}.items():
                    self.send_header(name, value)
                self.end_headers()
                for piece in [body] if isinstance(body, bytes) else body:
                    self.wfile.write(piece)

        do_GET = do_POST = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        front.url = f"http{'s' * bool(tls)}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield front
        finally:
            server.shutdown()


def forward(request, url):
    kind = request.headers.get("content-type", "")
    headers = {"Content-Type": "application/json" if "json" in kind else kind} if request.body else {}
    answer = requests.request(request.method, url + request.path, data=request.body, headers=headers, timeout=120)
    return answer.status_code, answer.json()


def as_elasticsearch(url, version):
    """Make OpenSearch pass the official client's checks. Queries and their answers go through unchanged."""

    def answer(request):
        status, body = forward(request, url)
        if request.path == "/":
            body["version"] = {"number": version}
        return status, body, {"X-Elastic-Product": "Elasticsearch"}

    return answer
