"""The raw record of one run: files of JSON lines, and the thread that tails the logs into one of them."""

import json
import threading
import time
from pathlib import Path
from typing import Any, BinaryIO

# log file: entity
SOURCES = {
    "apache-access.log": "apache",
    "apache-error.log": "apache",
    "portal-1.out": "portal",
    "portal-2.out": "portal",
    "scheduling.out": "scheduling",
    "records.out": "records",
    "notifier.out": "notifier",
    "reports.out": "reports",
    "mariadb.out": "mariadb",
    "mariadb-slow.log": "mariadb",
    "beanstalkd.out": "beanstalkd",
}


class Journal:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.lock = threading.Lock()

    def add(self, topic: str, **entry: Any) -> None:
        with self.lock, (self.folder / f"{topic}.jsonl").open("a") as file:
            file.write(json.dumps({"at": time.time(), **entry}) + "\n")

    def read(self, topic: str, since: float = 0, until: float = float("inf")) -> list[dict[str, Any]]:
        path = self.folder / f"{topic}.jsonl"
        with self.lock:
            lines = path.read_text().splitlines() if path.exists() else []
        return [entry for entry in map(json.loads, lines) if since <= entry["at"] <= until]

    def tail(self, logs: Path) -> None:
        """Stamp new log lines with the time they were seen, as a log shipper does. Never returns."""
        files: dict[str, BinaryIO] = {name: (logs / name).open("rb") for name in SOURCES}
        unfinished = dict.fromkeys(SOURCES, b"")
        while True:
            for name, file in files.items():
                text, _, unfinished[name] = (unfinished[name] + file.read()).rpartition(b"\n")
                if text:
                    self.add("logs", source=name, text=text.decode(errors="replace"))
            time.sleep(0.1)
