"""Drive a service that is open in this process and takes no jobs: the `idle_service` fixture."""

import re
import socket
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import uvicorn
from fastapi.testclient import TestClient

from ops_rca.server import tables
from ops_rca.server.alerts import Notification
from ops_rca.server.runs import Search
from ops_rca.server.web.app import build_app
from tests.support.service import TOKEN


def at(minutes):
    """From when the incident of the `tiny` fixture was noticed."""
    return datetime(2026, 3, 1, 12, tzinfo=UTC) + timedelta(minutes=minutes)


def client(service, token=TOKEN):
    return TestClient(build_app(service, TOKEN), headers={"Authorization": f"Bearer {token}"} if token else {})


def form(browser, **fields):
    """With the hidden fields that a page of the service gives its forms."""
    return dict(re.findall(r'name="(form_token|once)" value="(\w+)"', browser.get("/runs").text)) | fields


def send(service, *alerts):
    """Returns how many of the alerts were new."""
    [receipt] = service.alerts.receive([("default", Notification(alerts=list(alerts)))])
    service.triage.sort()
    return receipt.new


def work(service):
    """Do what a worker would: the queued runs, and then the posts."""
    for run in reversed(service.runs.latest(100, Search(outcome="queued"))):
        service.runner.run(run.id)
    for post in service.database.rows(tables.posts.select().order_by(tables.posts.c.created_at)):
        service.outbox.deliver(post.key)


@contextmanager
def listening(service):
    """The service's address, for a real browser."""
    server = uvicorn.Server(uvicorn.Config(build_app(service, TOKEN), log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        service.public_url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield service.public_url
        finally:
            server.should_exit = True
            thread.join()
