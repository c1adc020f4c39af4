"""A loopback HTTP server that stands in for a JSON API, and remembers what it was asked."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


@dataclass(frozen=True)
class Asked:
    method: str
    path: str
    params: dict
    headers: object

    def param(self, name, default=None):
        return self.params.get(name, [default])[0]


@contextmanager
def json_server(answer, tls=None):
    """`answer(asked)` returns a body, or (status, body, headers). The server has `.url` and `.asked`."""

    class Handler(BaseHTTPRequestHandler):
        def reply(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            parts = urlsplit(self.path)
            server.asked.append(asked := Asked(self.command, parts.path, parse_qs(parts.query), self.headers))
            result = answer(asked)
            status, body, headers = result if isinstance(result, tuple) else (200, result, {})
            data = json.dumps(body).encode()
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_POST = reply

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.asked, server.url = [], f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
