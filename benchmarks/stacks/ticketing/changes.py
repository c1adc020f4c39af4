"""Apply deploys, settings and migrations to a running stack, and keep the record of them."""

import difflib
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass

from stack import REPLICAS, Stack

Undo = Callable[[], object]


@dataclass
class Change:
    timestamp: float
    entity: str
    kind: str
    summary: str
    diff: str


class Operator:
    """Each method that makes a change returns the function that reverts it."""

    def __init__(self, stack: Stack) -> None:
        self.stack = stack
        self.record: list[Change] = []
        self.releases = 0

    def note(self, entity: str, kind: str, summary: str, diff: str) -> None:
        self.record.append(Change(time.time(), entity, kind, summary, diff))

    def restart(self, service: str) -> None:
        for replica in REPLICAS[service]:
            self.stack.processes[replica].replace()

    def edit(self, name: str, old: str, new: str) -> str:
        path = self.stack.root / name
        before = path.read_text()
        if before.count(old) != 1:
            raise ValueError(f"{name} must hold {old!r} once")
        after = before.replace(old, new)
        path.write_text(after)
        lines = difflib.unified_diff(
            before.splitlines(), after.splitlines(), f"a/{name}", f"b/{name}", lineterm="", n=2
        )
        return "\n".join(lines)

    def configure(self, service: str, summary: str, key: str, value: str, kind: str = "config") -> Undo:
        settings = self.stack.settings[service]
        old = settings.get(key)
        self.note(service, kind, summary, (f"-{key}={old}\n" if old else "") + f"+{key}={value}")
        settings[key] = value
        self.restart(service)
        return lambda: self.configure(service, f"Restore {key} of {service}", key, old or "", kind)

    def deploy(self, service: str, title: str, patch: tuple[str, str] | None = None, *, show_code: bool = True) -> Undo:
        settings = self.stack.settings[service]
        previous = settings["VERSION"]
        self.releases += 1
        major, minor, _ = previous.split(".")
        version = f"{major}.{int(minor) + self.releases}.0"

        def release(summary: str, version: str, patch: tuple[str, str] | None) -> None:
            code = self.edit(f"app/{service}.js", *patch) if patch else ""
            tag = f"-VERSION={settings['VERSION']}\n+VERSION={version}"
            self.note(service, "deploy", summary, code if code and show_code else tag)
            settings["VERSION"] = version
            self.restart(service)

        release(f"Deploy {service} {version}: {title}", version, patch)
        return lambda: release(f"Roll back {service} to {previous}", previous, (patch[1], patch[0]) if patch else None)

    def reload_proxy(self, summary: str, old: str, new: str) -> Undo:
        self.note("haproxy", "config", summary, self.edit("haproxy.cfg", old, new))
        self.stack.processes["haproxy"].send(signal.SIGUSR2)
        return lambda: self.reload_proxy("Restore the previous haproxy.cfg", new, old)

    def migrate(self, summary: str, up: str, down: str = "") -> Undo:
        self.note("mariadb", "migration", summary, f"+{up};")
        self.stack.sql(up)
        return lambda: self.migrate("Undo the last migration", down)
