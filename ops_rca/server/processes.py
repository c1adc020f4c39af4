"""`ops-rca serve` and `ops-rca worker`, from start to a clean stop."""

import gc
import logging
import os
import secrets
import signal
import socket
import sys
import threading
from pathlib import Path
from typing import NoReturn

import uvicorn

from ops_rca.config import Settings
from ops_rca.server.service import Service
from ops_rca.server.sources import NO_SOURCE
from ops_rca.server.web.app import build_app
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files.text import read_text

log = logging.getLogger(__name__)

DEFAULT_URL = "http://127.0.0.1:8080"
TOKEN_VARIABLE = "OPS_RCA_API_TOKEN"
_SHORTEST_TOKEN = 16


def serve(settings: Settings, bundle: Path | None, host: str, port: int, *, take_jobs: bool) -> NoReturn:
    _set_up_logging()
    listener = _listen(host, port)
    shown = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    url = f"http://{shown}:{listener.getsockname()[1]}"
    service = Service(settings, bundle, url)
    token = _token(service)
    service.start(take_jobs=take_jobs)
    try:
        service.listen()
    except InputError:
        service.stop()
        raise
    log.info("listening on %s; sources: %s", url, ", ".join(service.sources.names) or NO_SOURCE)
    if service.bots and not service.options.public_url:
        log.warning("links in chat will begin with %s; set server.public_url to one that people can reach", url)
    # No access log: the address of a report holds its key.
    config = uvicorn.Config(
        build_app(service, token), log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=3
    )
    gc.freeze()  # a full collection stops every thread, and most of it would be spent on the libraries
    gc.set_threshold(200_000, 20, 100)  # a process that stays has to collect sooner than a command
    sys.setswitchinterval(0.001)  # each time a request waits for the interpreter, a diagnosis holds it this long
    _stop_signal()  # uvicorn raises the signal again when it is done, which would skip the clean stop
    uvicorn.Server(config).run([listener])
    _stop(service)


def work(settings: Settings, bundle: Path | None) -> NoReturn:
    _set_up_logging()
    service = Service(settings, bundle, DEFAULT_URL)
    service.sources.choose(None)
    if service.outbox.queues() and not service.options.public_url:
        raise InputError("set server.public_url: a worker needs the server's address for the links that it posts")
    stopping = _stop_signal()
    service.start()
    log.info("worker %s takes jobs from %s", service.jobs.id, service.database.name)
    stopping.wait()
    _stop(service)


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise InputError(f"cannot listen on {host}:{port}: {reason}") from None
    # asyncio sets this only on sockets of its own making; without it each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _token(service: Service) -> str:
    token, origin = os.environ.get(TOKEN_VARIABLE, "").strip(), TOKEN_VARIABLE
    if not token:
        path = service.settings.data_dir / "api-token"
        try:
            token, origin = _stored_token(path), str(path)
        except OSError as error:
            raise InputError(f"cannot keep the API token in {path}: {error.strerror}") from None
    if len(token) < _SHORTEST_TOKEN:
        raise InputError(f"the API token in {origin} must have at least {_SHORTEST_TOKEN} characters")
    return token


def _stored_token(path: Path) -> str:
    if path.exists():
        log.info("the API token is in %s", path)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.write_text(secrets.token_hex(24))
        log.info("made an API token, shown only now and kept in %s: %s", path, path.read_text())
    return read_text(path).strip()


def _stop_signal() -> threading.Event:
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    return stopping


def _stop(service: Service) -> NoReturn:
    log.info("stopping; what does not finish in 10 s goes to another worker, or on at the next start")
    try:
        service.stop()
    finally:
        sys.stderr.flush()
        os._exit(0)  # a job that was handed back may still be running in a thread, which Python would wait for


def _set_up_logging() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("ops_rca.server").setLevel(logging.INFO)
