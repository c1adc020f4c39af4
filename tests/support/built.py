"""Hand-built incidents: a few entities, series that step, log lines, changes and edges."""

import tempfile
import zlib
from itertools import pairwise
from pathlib import Path

import numpy as np

from tests.support.telemetry import END, ONSET, START, STEP, TIMES, Bundle, curve

LATENCY = "http_request_duration_p95_seconds"
FOREVER = END + 1


class System(Bundle):
    """`System("web>api>db", "job>db")` has those edges, and its first entity is the one complained of.

    A step lasts from `at` to `until`. Each method returns the system, so that calls chain.
    """

    def __init__(self, *chains, title="requests are slow"):
        routes = [chain.split(">") for chain in chains]
        super().__init__(routes[0][0], title, [edge for route in routes for edge in pairwise(route)])

    def gauge(self, entity, metric, before, after=None, at=ONSET, until=FOREVER, noise=0.03, **labels):
        return self._put(entity, metric, curve(before, after, at, noise, _seed(metric), until), labels)

    def counter(self, entity, metric, before, after=None, at=ONSET, until=FOREVER, **labels):
        """`before` and `after` are rates a second."""
        rates = curve(before, after, at, 0.03, _seed(metric), until)
        return self._put(entity, metric, np.cumsum(rates * STEP).round(), labels)

    def _put(self, entity, metric, values, labels):
        """A series replaces the one of the same name."""
        name = {"entity": entity, **labels}.items()
        self.metrics = [row for row in self.metrics if row["metric"] != metric or not name <= row.items()]
        self.metric(entity, metric, values.tolist(), TIMES.tolist(), **labels)
        return self

    def well(self, *entities):
        """Each serves 20 requests a second in 50 ms, and logs some of them."""
        for entity in entities:
            self.gauge(entity, LATENCY, 0.05).load(entity, 20)
            self.counter(entity, "http_requests_total", 0, status="500")
            self.log(entity, "INFO", "GET /items/{n} 200", 30)
        return self

    def slow(self, entity, seconds=2.0, at=ONSET, until=FOREVER, usual=0.05):
        return self.gauge(entity, LATENCY, usual, seconds, at, until)

    def load(self, entity, rate, at=ONSET, until=FOREVER):
        return self.counter(entity, "http_requests_total", 20, rate, at, until, status="200")

    def failing(self, entity, share=0.5, at=ONSET, until=FOREVER):
        self.load(entity, 20 * (1 - share), at, until)
        return self.counter(entity, "http_requests_total", 0, 20 * share, at, until, status="500")

    def postgres(self, entity, connections=None, queries=None, at=ONSET):
        """Usually it has 20 of its 100 connections open, and commits 100 times a second."""
        self.gauge(entity, "pg_stat_database_numbackends", 20, connections, at, noise=0)
        self.gauge(entity, "pg_settings_max_connections", 100, noise=0)
        self.counter(entity, "pg_stat_database_xact_commit", 100, queries, at)
        return self.says(entity, "checkpoint complete: wrote {n} buffers", START, level="INFO", every=60)

    def says(self, entity, message, at=ONSET, until=END, level="ERROR", every=5):
        self.log(entity, level, message, every, at, until)
        return self

    def changed(self, entity, summary, diff=None, at=ONSET - 10, kind="deploy"):
        self.change(entity, at, summary, diff, kind)
        return self

    def edge(self, source, target, relation=None):
        self.edges.append({"from": source, "to": target, **({"relation": relation} if relation else {})})
        return self

    def link(self, near, near_port, far, far_port):
        """A cable, over which the near end sends a megabyte a second."""
        self.edges.append({"from": near, "to": far, "from_port": near_port, "to_port": far_port})
        return self.counter(near, "ifHCOutOctets", 1e6, ifName=near_port)

    def without(self, entity, *kinds):
        """Drops the entity's `metrics`, `logs` or `changes`; all three by default."""
        self.drop(entity, kinds or ("metrics", "logs", "changes"))
        return self

    def report(self, **options):
        with tempfile.TemporaryDirectory() as folder:
            return self.diagnose(Path(folder), **options)


def _seed(metric):
    """Equal steps of one metric give equal series, so that two entities differ only in what a test adds."""
    return zlib.crc32(metric.encode())


def answer(report):
    """The verdict and the first candidate."""
    return report.verdict, next(iter(ranked(report)), None)


def ranked(report):
    return [candidate.entity for candidate in report.candidates]


def status(report, entity):
    return next((candidate.status for candidate in report.candidates if candidate.entity == entity), None)


def rollbacks(report):
    return [action.operation for action in report.actions if action.kind == "rollback"]


def facts(report, kind):
    return " ".join(fact.summary for fact in report.facts if fact.kind == kind)
