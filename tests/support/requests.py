"""Hand-built traces: a shop's requests, each a tree of calls that a test changes from the onset on."""

import csv
from dataclasses import dataclass, field

import numpy as np

from tests.support.built import System
from tests.support.spans import hexed
from tests.support.telemetry import END, ONSET

FIRST = ONSET - 900
COLUMNS = ["timestamp", "duration", "entity", "name", "trace_id", "span_id", "parent_id", "kind", "error"]
COLUMNS += ["error_message", "peer", "replica"]


@dataclass
class Hop:
    """A service's part of a request. One that is not `traced` leaves only its caller's span."""

    entity: str
    name: str
    own: float = 0.01
    calls: list = field(default_factory=list)
    parallel: bool = False
    transit: float = 0.001
    error: str = ""
    traced: bool = True
    peer: str = ""
    replica: str = "a"
    is_awaited: bool = True

    def __getitem__(self, entity):
        return self if entity == self.entity else next(filter(None, (call[entity] for call in self.calls)), None)


def checkout():
    store = Hop("db", "SELECT", 0.004, traced=False, peer="db:5432")
    pricing = Hop("pricing", "GET /quote", 0.02, [store])
    return Hop("web", "POST /checkout", 0.01, [Hop("stock", "GET /stock"), Hop("cart", "POST /total", 0.01, [pricing])])


class Shop(System):
    """`fault` changes each request from the onset on; it is given the request and its number."""

    def __init__(self, fault=None, title="checkout is slow", *, every=5, always=None, skew=None, keep=None):
        super().__init__("web", title=title)
        self.spans, self.traces, self._skew = [], [], skew or {}
        random = np.random.default_rng(0)
        for number, start in enumerate(np.arange(FIRST, END - 5, every)):
            request = checkout()
            for change in filter(None, (always, fault if start >= ONSET else None)):
                change(request, number)
            if not keep or keep(request, number, start):
                self.traces.append((start, trace := hexed(number, 32)))
                self._serve(request, trace, "", float(start), random)

    def _serve(self, hop, trace, parent, start, random):
        """Returns how long it took, and the error that it answered with."""
        span, now, error = hexed((trace, len(self.spans), "server")), start, hop.error
        row = self._row(hop, hop.name, trace, span, parent, start, "server") if hop.traced else {}
        ends = [start]
        for call in hop.calls:
            client = hexed((trace, len(self.spans), "client"))
            out = self._row(hop, call.name if not call.traced else "HTTP", trace, client, span, now, "client")
            took, failure = self._serve(call, trace, client, now + call.transit / 2, random)
            out |= {"duration": took + call.transit, "peer": call.peer or f"{call.entity}:80"}
            out |= {"error": int(bool(failure)), "error_message": failure if not call.traced else ""}
            if call.is_awaited:
                ends.append(now + out["duration"])
                now, error = start if hop.parallel else ends[-1], error or (failure and "HTTP 502")
        took = max(ends) - start + hop.own * random.lognormal(0, 0.1)
        row |= {"duration": took, "error": int(bool(error)), "error_message": error}
        return took, error

    def _row(self, hop, name, trace, span, parent, start, kind):
        start += self._skew.get(hop.entity, 0)
        row = {"timestamp": start, "entity": hop.entity, "name": name, "trace_id": trace, "span_id": span}
        self.spans.append(row := row | {"parent_id": parent, "kind": kind, "replica": f"{hop.entity}-{hop.replica}"})
        return row

    def logs_each(self, entity, message, level="INFO", since=FIRST, until=END):
        """Once for each request, with its trace id."""
        for start, trace in self.traces:
            if since <= start < until:
                self.log(entity, level, f"trace_id={trace} {message}", 1, start + 0.03, start + 0.5)
        return self

    def write(self, folder):
        super().write(folder)
        if not self.metrics:
            (folder / "metrics.csv").unlink()
        with (folder / "spans.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, COLUMNS)
            writer.writeheader()
            writer.writerows(self.spans)
        return folder
