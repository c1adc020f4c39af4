"""Follow the programs' log files, as a log shipper does."""

import json
import re
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

Entry = tuple[float, str | None, str]  # time, level, message
PINO_LEVELS = {20: "debug", 30: "info", 40: "warn", 50: "error", 60: "fatal"}


def plain(text: str) -> Iterator[Entry]:
    for line in filter(str.strip, text.splitlines()):
        level = re.search(r"\[(Note|Warning|ERROR|NOTICE|WARNING|ALERT)\]", line)
        yield time.time(), level[1].lower() if level else None, line


def slow_queries(text: str) -> Iterator[Entry]:
    for entry in filter(str.strip, re.split(r"(?m)^(?=# User@Host)", re.sub(r"(?m)^# Time.*\n", "", text))):
        yield time.time(), None, entry.strip()


def pino(text: str) -> Iterator[Entry]:
    """Flatten each JSON line to its message, fields and stack. What Node.js prints itself stays in one piece."""
    for part in filter(str.strip, re.split(r'(?m)^(\{"level".*)$', text)):
        if not part.startswith('{"level"'):
            yield time.time(), None, part.strip()
            continue
        fields = json.loads(part)
        at, level, message = fields.pop("time") / 1000, PINO_LEVELS[fields.pop("level")], fields.pop("msg", "")
        error = fields.pop("err", {})
        if error.get("code"):
            fields["code"] = error["code"]
        line = " ".join([message, *(f"{key}={json.dumps(value)}" for key, value in fields.items())])
        yield at, level, f"{line}\n{error['stack']}" if error.get("stack") else line


SOURCES: dict[str, tuple[str, Callable[[str], Iterator[Entry]]]] = {
    "haproxy": ("haproxy", plain),
    "web_1": ("web", pino),
    "web_2": ("web", pino),
    "inventory": ("inventory", pino),
    "orders": ("orders", pino),
    "fulfilment": ("fulfilment", pino),
    "mariadb": ("mariadb", plain),
    "mariadb-slow": ("mariadb", slow_queries),
    "memcached": ("memcached", plain),
}


class Shipper:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.offsets = {name: (folder / f"{name}.log").stat().st_size for name in SOURCES}
        self.lines: list[dict] = []
        self.stopped = threading.Event()
        threading.Thread(target=self.run, daemon=True).start()

    def run(self) -> None:
        while not self.stopped.wait(0.2):
            for name in SOURCES:
                self.read(name)

    def read(self, name: str) -> None:
        with (self.folder / f"{name}.log").open("rb") as file:
            file.seek(self.offsets[name])
            data = file.read()
        data = data[: data.rfind(b"\n") + 1]
        self.offsets[name] += len(data)
        entity, parse = SOURCES[name]
        for at, level, message in parse(data.decode(errors="replace")):
            self.lines.append({"timestamp": at, "entity": entity, "level": level, "message": message})
