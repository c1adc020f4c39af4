"""Write a window as a bundle."""

import csv
import gzip
import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from ops_rca_scenarios.labs.carrier.collector import Sample
from ops_rca_scenarios.labs.carrier.layout import LINKS
from ops_rca_scenarios.labs.carrier.plan import Plan
from ops_rca_scenarios.labs.carrier.window import Window


def stamp(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def write(plan: Plan, window: Window, folder: Path) -> None:
    incident = {
        "title": plan.title,
        "start": stamp(window.start),
        "end": stamp(window.end),
        "entity": plan.complainer.host,
    }
    edges = [
        {"from": near.device, "to": far.device, "from_port": near.name, "to_port": far.name}
        for link in LINKS
        for near, far in (link.ends, link.ends[::-1])
    ]
    files = {
        "incident.json": json.dumps(incident, indent=1),
        "topology.json": json.dumps({"edges": edges}, indent=1),
        "changes.jsonl": _json_lines(window.changes),
        **window.files,
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "logs.jsonl.gz").write_bytes(gzip.compress(_json_lines(window.logs).encode()))
    _write_metrics([*window.samples, *_probe_samples(plan, window)], folder / "metrics.csv.gz")


def _json_lines(records: Sequence[tuple[float, dict[str, str]]]) -> str:
    return "".join(json.dumps({"timestamp": stamp(at), **record}) + "\n" for at, record in records)


def _probe_samples(plan: Plan, window: Window) -> Iterator[Sample]:
    for probe in window.probes:
        labels = {"module": probe.module, "target": probe.target_label(plan.targets_by_name)}
        yield Sample(probe.time, probe.source.host, "probe_success", int(probe.success), labels)
        yield Sample(probe.time, probe.source.host, "probe_duration_seconds", round(probe.seconds, 6), labels)


def _write_metrics(samples: Sequence[Sample], path: Path) -> None:
    names = sorted({name for sample in samples for name in sample.labels})
    with gzip.open(path, "wt", compresslevel=6, newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["timestamp", "entity", "metric", "value", *names])
        for at, entity, metric, value, labels in sorted(samples, key=lambda sample: sample.time):
            writer.writerow([f"{at:.2f}", entity, metric, value, *(labels.get(name, "") for name in names)])
