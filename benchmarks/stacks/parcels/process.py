"""Run one program, collect its log and restart it when it crashes."""

import os
import re
import signal
import subprocess
import threading
import time
from dataclasses import dataclass, field

RESTART_SECONDS = 5
LEVEL = re.compile(r'^level=(\w+)|"level":"(\w+)"|^\S+ \S+ \[(\w+)\]|^\S+Z (INF|WRN|ERR) ')
TRAEFIK_LEVELS = {"INF": "INFO", "WRN": "WARN", "ERR": "ERROR"}
CONTINUATION = re.compile(r"\s|$|goroutine \d|created by |\[signal |[\w./]+\(.*\)$")


@dataclass
class LogRecord:
    timestamp: float
    entity: str
    level: str | None
    message: str


@dataclass
class Process:
    entity: str
    command: list[str]
    env: dict[str, str] = field(default_factory=dict)
    max_files: int = 4096
    records: list[LogRecord] = field(default_factory=list)
    supervised: bool = False
    child: subprocess.Popen[str] = field(init=False)

    def start(self) -> None:
        self.supervised = True
        self.child = subprocess.Popen(
            ["prlimit", f"--nofile={self.max_files}", *self.command],
            env={"PATH": os.environ["PATH"], "LANG": "C.UTF-8"} | self.env,
            cwd="/srv/app",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        threading.Thread(target=self._watch, args=(self.child,), daemon=True).start()

    def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        self.supervised = False
        self.child.send_signal(how)
        self.child.wait()

    def restart(self) -> None:
        self.stop()
        self.start()

    def _watch(self, child: subprocess.Popen[str]) -> None:
        for line in child.stdout or ():
            self._collect(line.rstrip("\n"))
        child.wait()
        time.sleep(RESTART_SECONDS)
        if self.supervised and self.child is child:
            self.start()

    def _collect(self, line: str) -> None:
        if self.records and CONTINUATION.match(line):
            self.records[-1].message += "\n" + line
            return
        match = LEVEL.search(line)
        level = match[match.lastindex or 0].upper() if match else None
        self.records.append(LogRecord(time.time(), self.entity, TRAEFIK_LEVELS.get(level or "", level), line))
