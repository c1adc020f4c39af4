"""Run `ops-rca serve` and `ops-rca worker` as real processes."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import requests

from ops_rca_scenarios.labs.processes import free_port

COMMAND = str(Path(sys.executable).with_name("ops-rca"))
TOKEN = "a-token-for-the-tests"


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s: {condition}"
        time.sleep(0.05)
    return value


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, default=str)


class Process:
    """`folder` holds its settings, log and data, as a host would."""

    def __init__(self, folder, arguments, settings=None, environment=None):
        self.folder, self.arguments = Path(folder), [str(argument) for argument in arguments]
        self.folder.mkdir(parents=True, exist_ok=True)
        if settings:
            lines = [f"{name} = {toml(value)}" for name, value in settings.items()]
            (self.folder / "ops-rca.toml").write_text("\n".join(lines))
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("SLACK_", "FEISHU_"))}
        own = {"OPS_RCA_DATA_DIR": str(self.folder / "data"), "OPS_RCA_API_TOKEN": TOKEN, "NO_PROXY": "127.0.0.1"}
        self.environment = inherited | own | (environment or {})

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def start(self):
        with (self.folder / "log").open("w") as log:
            command = [COMMAND, *self.arguments]
            self.process = subprocess.Popen(command, cwd=self.folder, env=self.environment, stdout=log, stderr=log)
        return self

    def wait_until_ready(self):
        eventually(lambda: self.process.poll() is not None or self.is_ready(), 120)
        assert self.process.poll() is None, self.log
        return self

    def is_ready(self):
        return "takes jobs" in self.log

    def kill(self):
        self.process.kill()
        self.process.wait()


class Server(Process):
    def __init__(self, folder, arguments=(), settings=None, environment=None, port=None):
        port = port or free_port()
        super().__init__(folder, ["serve", "--port", port, *arguments], settings, environment)
        self.url = f"http://127.0.0.1:{port}"

    def is_ready(self):
        with suppress(requests.ConnectionError):
            return requests.get(f"{self.url}/healthz", timeout=120).ok

    def get(self, path, headers=None, **keywords):
        headers = {"Authorization": f"Bearer {TOKEN}", **(headers or {})}
        return requests.get(self.url + path, headers=headers, timeout=60, **keywords)

    def post(self, path, body=None, headers=None, **keywords):
        headers = {"Authorization": f"Bearer {TOKEN}", **(headers or {})}
        return requests.post(self.url + path, json=body, headers=headers, timeout=60, **keywords)

    def finished(self, path):
        eventually(lambda: self.get(path).json()["status"] in ("done", "failed"))
        return self.get(path).json()

    def diagnoses(self):
        return self.get("/v1/diagnoses?limit=500").json()

    def metric(self, name):
        lines = self.get("/metrics").text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))


@contextmanager
def running(*processes, show_logs=True):
    try:
        for process in processes:
            process.start()
        for process in processes:
            process.wait_until_ready()
        yield processes[0]
    finally:
        for process in processes:
            process.kill()
            if show_logs:
                print(process.log)


def alert(name, service, starts_at, status="firing", **labels):
    return {
        "status": status,
        "labels": {"alertname": name, "service": service, **labels},
        "annotations": {"summary": f"{service} is slow"},
        "startsAt": starts_at if isinstance(starts_at, str) else starts_at.isoformat(),
        "endsAt": "0001-01-01T00:00:00Z",
    }
