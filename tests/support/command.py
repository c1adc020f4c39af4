"""Run `ops-rca` in this process, through its real entry point, and a tiny incident to run it on."""

import json
import sys
from dataclasses import dataclass
from datetime import UTC, datetime

import pytest

from ops_rca.cli import main

FIRST = datetime(2026, 3, 4, 10, tzinfo=UTC).timestamp()
ONSET, LAST = FIRST + 3000, FIRST + 3600


@dataclass(frozen=True)
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def ops_rca(capsys, monkeypatch, tmp_path):
    """Runs in an empty folder, in UTC."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TZ", "UTC")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["ops-rca", *map(str, arguments)])
        with pytest.raises(SystemExit) as caught:
            main()
        return Outcome(caught.value.code or 0, *capsys.readouterr())

    return run


def tiny_bundle(folder):
    """From 10:50, `shop` is slow because `db` is. `cache` has no telemetry, and `mailer` spells its logs otherwise."""
    folder.mkdir(exist_ok=True)
    rows, lines = ["timestamp,entity,metric,value"], []
    for step, moment in enumerate(range(int(FIRST), int(LAST) + 1, 15)):
        ripple, is_bad = 1 + step % 5 / 100, moment >= ONSET
        rows += [f"{moment},{name},latency_seconds,{(2 if is_bad else 0.1) * ripple:.4f}" for name in ("shop", "db")]
        rows.append(f"{moment},mailer,frobnications,{ripple}")
        said = {"shop": "served", "db": "disk write failed" if is_bad else "checkpoint", "mailerd": "sent"}
        for name, text in said.items():
            level = "ERROR" if "failed" in text else "INFO"
            message = f"{text} for jane.doe@example.com"
            lines.append(json.dumps({"timestamp": moment, "entity": name, "level": level, "message": message}))
    incident = {
        "title": "shop is slow",
        "start": "2026-03-04T10:52:00Z",
        "end": "2026-03-04T11:00:00Z",
        "entity": "shop",
    }
    edges = [{"from": "shop", "to": "db"}, {"from": "mailer", "to": "cache", "inferred": True}]
    (folder / "incident.json").write_text(json.dumps(incident))
    (folder / "metrics.csv").write_text("\n".join(rows) + "\n")
    (folder / "logs.jsonl").write_text("\n".join(lines) + "\n")
    (folder / "topology.json").write_text(json.dumps({"edges": edges}))
    return folder


def as_files(bundle):
    return [
        "--metrics",
        bundle / "metrics.csv",
        "--logs",
        bundle / "logs.jsonl",
        "--topology",
        bundle / "topology.json",
    ]
