"""Stands in for Filebeat: its nginx, PostgreSQL and Redis modules, and plain file inputs for the rest."""

import json
import re
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ops_rca_scenarios.labs.web import host

VERSION = "8.15.0"
Fields = dict[str, Any]

_ACCESS = re.compile(r'(\S+) - \S+ \[(.+?)\] "(\S+) (\S+) HTTP/(\S+)" (\d+) (\d+) ".*?" "(.*?)"')
_ERROR = re.compile(r"(\S+ \S+) \[(\w+)\] (\d+)#\d+: (?:\*\d+ )?(.*)", re.DOTALL)
_POSTGRES = re.compile(r"(\S+ \S+) UTC \[(\d+)\] (?:(\S+)@(\S+) )?(\w+): +(.*)", re.DOTALL)
_REDIS = re.compile(r"(\d+):\w (\d+ \w+ \d+ \S+) ([-.*#]) (.*)", re.DOTALL)
_REDIS_LEVELS = {".": "debug", "-": "verbose", "*": "notice", "#": "warning"}
# The multiline pattern: a line that does not begin with a date or a client's address belongs to the one before.
_FIRST_LINE = re.compile(r"\[?\d{4}[-/]\d\d[-/]\d\d |\d+\.\d+\.\d+\.\d+ |\d+:\w ")
_COMMON = {
    "agent.type": "filebeat",
    "agent.name": host.NAME,
    "agent.version": VERSION,
    "ecs.version": "8.0.0",
    "host.name": host.NAME,
    "host.hostname": host.NAME,
    "cloud.provider": "gcp",
    "cloud.service.name": "GCE",
    "cloud.instance.name": host.NAME,
}


def _moment(text: str, layout: str) -> str:
    return datetime.strptime(text, layout).replace(tzinfo=UTC).isoformat(timespec="milliseconds")


def _nginx_access(text: str) -> Fields | None:
    """As in Filebeat, a parsed request has no `message`."""
    if not (found := _ACCESS.match(text)):
        return None
    client, written, method, url, version, status, size, agent = found.groups()
    return {
        "@timestamp": _moment(written, "%d/%b/%Y:%H:%M:%S +0000"),
        "source.ip": client,
        "http.request.method": method,
        "http.version": version,
        "http.response.status_code": int(status),
        "http.response.body.bytes": int(size),
        "url.original": url,
        "url.path": url.partition("?")[0],
        "user_agent.original": agent,
        "event.outcome": "success" if int(status) < 400 else "failure",
    }


def _nginx_error(text: str) -> Fields | None:
    if not (found := _ERROR.match(text)):
        return None
    written, level, pid, message = found.groups()
    stamp = _moment(written, "%Y/%m/%d %H:%M:%S")
    return {"@timestamp": stamp, "log.level": level, "process.pid": int(pid), "message": message}


def _postgres(text: str) -> Fields | None:
    if not (found := _POSTGRES.match(text)):
        return None
    written, pid, user, database, level, message = found.groups()
    fields = {"log.level": level, "process.pid": int(pid), "message": message}
    if user:
        fields |= {"user.name": user, "postgresql.log.database": database}
    if slow := re.match(r"duration: ([\d.]+) ms +[^:]+: (.*)", message, re.DOTALL):
        fields |= {"event.duration": round(float(slow[1]) * 1e6), "postgresql.log.query": slow[2]}
    return {"@timestamp": _moment(written, "%Y-%m-%d %H:%M:%S.%f"), **fields}


def _redis(text: str) -> Fields | None:
    if not (found := _REDIS.match(text)):
        return None
    pid, written, mark, message = found.groups()
    stamp = _moment(written, "%d %b %Y %H:%M:%S.%f")
    return {"@timestamp": stamp, "log.level": _REDIS_LEVELS[mark], "process.pid": int(pid), "message": message}


@dataclass
class Input:
    path: Path
    name: str  # a module's dataset, or the service of a plain file
    parse: Callable[[str], Fields | None] | None = None
    offset: int = 0

    def read(self) -> Iterator[Fields]:
        """The events written since the last call. The programs write a traceback in one piece."""
        with self.path.open("rb") as file:
            file.seek(self.offset)
            lines = [line for line in file if line.endswith(b"\n")]
        events: list[tuple[int, list[str]]] = []
        for line in lines:
            text = line.decode(errors="replace").rstrip("\n")
            if not events or _FIRST_LINE.match(text):
                events.append((self.offset, []))
            events[-1][1].append(text)
            self.offset += len(line)
        for offset, parts in events:
            yield self._document("\n".join(parts), offset)

    def _document(self, text: str, offset: int) -> Fields:
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        fields: Fields = {"@timestamp": now, **_COMMON, "log.file.path": str(self.path), "log.offset": offset}
        if "\n" in text:
            fields["log.flags"] = ["multiline"]
        if not self.parse:
            return _nested(fields | {"input.type": "filestream", "service.name": self.name, "message": text})
        module, _, fileset = self.name.partition(".")
        fields |= {"input.type": "log", "service.type": module, "fileset.name": fileset, "event.module": module}
        fields |= {"event.dataset": self.name, "event.ingested": now, "event.original": text}
        return _nested(fields | (self.parse(text) or {"message": text}))


def _nested(fields: Fields) -> Fields:
    document: Fields = {}
    for name, value in fields.items():
        *parents, leaf = name.split(".")
        branch = document
        for parent in parents:
            branch = branch.setdefault(parent, {})
        branch[leaf] = value
    return document


def inputs(logs: Path) -> list[Input]:
    return [
        Input(logs / "nginx/access.log", "nginx.access", _nginx_access),
        Input(logs / "nginx/error.log", "nginx.error", _nginx_error),
        Input(logs / "postgresql/postgresql-main.log", "postgresql.log", _postgres),
        Input(logs / "redis/redis-server.log", "redis.log", _redis),
        Input(logs / "postgresql/pgbouncer.log", "pgbouncer"),
        *(Input(path, path.stem.partition("-")[0]) for path in sorted(logs.glob("shop/*.log"))),
    ]


def ship(sources: list[Input], to: Path, over: threading.Event) -> None:
    with to.open("w") as output:
        while not over.is_set():
            time.sleep(0.25)
            output.writelines(json.dumps(document) + "\n" for source in sources for document in source.read())
