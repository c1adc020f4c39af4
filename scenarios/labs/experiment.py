"""A running system with one fault that can be set off, and what it lets a monitor see."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path


@dataclass
class Experiment:
    folder: Path
    title: str
    entity: str  # where the symptom shows
    fault: str  # in words
    cause: str
    mechanism: str
    inject: Callable[[], None] = lambda: None
    targets: list[tuple[str, int]] = field(default_factory=list)  # entity and loopback port of each exporter
    logs: dict[str, Path] = field(default_factory=dict)

    @property
    def changes(self) -> Path:
        return self.folder / "changes.jsonl"

    @property
    def topology(self) -> Path:
        return self.folder / "topology.json"

    def marked(self, verdict: str, causes: list[tuple[str, str | None]]) -> tuple[bool, str]:
        """Whether a diagnosis confirmed the injected fault and nothing else, and a line that says so."""
        found = ", ".join(f"{mechanism or 'a fault'} at {entity}" for entity, mechanism in causes)
        is_right = verdict == "confirmed" and causes == [(self.cause, self.mechanism)]
        return is_right, f"injected {self.mechanism} at {self.cause}; {verdict} {found}".rstrip()

    def set_topology(self, edges: list[dict[str, str]]) -> None:
        self.topology.write_text(json.dumps({"edges": edges}))

    def record_change(self, entity: str, kind: str, summary: str, diff: str) -> None:
        change = {"timestamp": datetime.now(UTC).isoformat(), "entity": entity, "kind": kind, "summary": summary}
        with self.changes.open("a") as file:
            file.write(json.dumps({**change, "diff": diff}) + "\n")


def app(module: str, *arguments: object) -> list[str]:
    return [sys.executable, "-m", f"ops_rca_scenarios.labs.apps.{module}", *map(str, arguments)]
