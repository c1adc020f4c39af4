"""Small synthetic incidents, and edits of whole bundles."""

import csv
import gzip
import json
from datetime import UTC, datetime

import numpy as np

from ops_rca.api.running import investigate
from ops_rca.model.finding import Scope
from ops_rca.model.incident import Incident
from ops_rca_connectors.files import open_bundle
from ops_rca_connectors.query import Window
from ops_rca_connectors.reading import TimeSeries

START = 1_700_000_000
STEP = 15
ONSET, NOTICED, END = START + 3000, START + 3300, START + 3900
TIMES = np.arange(START, END + 1, STEP, dtype=float)
SCOPE = Scope(window=Window(start=START, end=END), noticed=NOTICED)


def curve(before, after=None, at=ONSET, noise=0.03, seed=0, until=END + 1):
    level = np.where((at <= TIMES) & (until > TIMES), before if after is None else after, before)
    return level * (1 + noise * np.random.default_rng(seed).standard_normal(len(TIMES)))


def counter(before, after=None, at=ONSET, seed=0):
    return np.cumsum(np.random.default_rng(seed).poisson(curve(before, after, at, noise=0) * STEP)).astype(float)


def series(metric, values, times=TIMES, entity="api", **labels):
    return TimeSeries(entity=entity, metric=metric, labels=labels, times=times, values=values)


def iso(time):
    return datetime.fromtimestamp(time, UTC).isoformat()


class Bundle:
    """A bundle in memory."""

    def __init__(self, entity=None, title="requests are slow", edges=()):
        self.incident = {"title": title, "start": iso(NOTICED), "end": iso(END), "entity": entity}
        self.metrics, self.logs, self.changes = [], [], []
        self.edges = [dict(zip(("from", "to", "from_port", "to_port"), edge, strict=False)) for edge in edges]

    @classmethod
    def read(cls, folder):
        def lines(name):
            path = next(folder.glob(f"{name}*"))
            return (
                (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())
                .decode()
                .splitlines()
            )

        bundle = cls()
        bundle.incident = json.loads("".join(lines("incident.json")))
        bundle.metrics = list(csv.DictReader(lines("metrics.csv")))
        bundle.logs, bundle.changes = (
            [json.loads(line) for line in lines(name)] for name in ("logs.jsonl", "changes.jsonl")
        )
        bundle.edges = json.loads("".join(lines("topology.json")))["edges"]
        return bundle

    def metric(self, entity, metric, values, times=TIMES, **labels):
        rows = zip(times, values, strict=True)
        self.metrics += [{"timestamp": t, "entity": entity, "metric": metric, "value": v, **labels} for t, v in rows]

    def log(self, entity, level, message, every, since=START, until=END):
        for number, time in enumerate(np.arange(since, until, every)):
            self.logs.append(
                {"timestamp": iso(time), "entity": entity, "level": level, "message": message.format(n=number)}
            )

    def change(self, entity, at, summary, diff=None, kind="config"):
        self.changes.append({"timestamp": iso(at), "entity": entity, "kind": kind, "summary": summary, "diff": diff})

    def service(self, entity, slow_from=None, latency=2.0):
        seed = len(self.metrics)
        after = latency if slow_from else None
        self.metric(entity, "http_request_duration_p95_seconds", curve(0.05, after, slow_from or ONSET, seed=seed))
        self.metric(entity, "http_requests_total", counter(20, seed=seed), status="200")
        self.log(entity, "INFO", "GET /items/{n} 200", 10)

    def drop(self, entity, kinds=("metrics", "logs", "changes")):
        for kind in kinds:
            setattr(self, kind, [row for row in getattr(self, kind) if row["entity"] != entity])

    def write(self, folder):
        folder.mkdir(exist_ok=True)
        (folder / "incident.json").write_text(json.dumps(self.incident))
        with (folder / "metrics.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, list(dict.fromkeys(key for row in self.metrics for key in row)))
            writer.writeheader()
            writer.writerows(self.metrics)
        for name, rows in (("logs.jsonl", self.logs), ("changes.jsonl", self.changes)):
            (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        if self.edges:
            (folder / "topology.json").write_text(json.dumps({"edges": self.edges}))
        return folder

    def diagnose(self, folder, **options):
        return diagnose_folder(self.write(folder), **options)


def diagnose_folder(folder, **options):
    bundle = open_bundle(folder)
    incident = Incident(title=bundle.title, start=bundle.start, end=bundle.end, entity=bundle.entity)
    return investigate(incident, bundle.connectors, journal=False, **options)


def slow_backend():
    """web calls api, which calls store, which is slow and says so."""
    bundle = Bundle("web", edges=[("web", "api"), ("api", "store")])
    bundle.service("web", ONSET + 60)
    bundle.service("api", ONSET + 30)
    bundle.service("store", ONSET)
    bundle.log("store", "WARN", "slow request {n}", 2, since=ONSET)
    return bundle
