"""Turn what a simulation did, tick by tick, into what monitoring would have kept of it, and write that as a bundle."""

import csv
import io
import json
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]
Signal = Values | float

DAY = 86_400
EARLIEST_START = int(datetime(2026, 1, 5, tzinfo=UTC).timestamp())


class Traced:
    """A simulated thing that keeps one value per tick for each quantity that it notes."""

    def __init__(self) -> None:
        self._trace: defaultdict[str, list[float]] = defaultdict(list)

    def note(self, **quantities: float) -> None:
        for name, value in quantities.items():
            self._trace[name].append(value)

    def __getitem__(self, quantity: str) -> Values:
        if quantity not in self._trace:
            raise KeyError(quantity)
        return np.asarray(self._trace[quantity], dtype=np.float64)


@dataclass
class Series:
    entity: str
    metric: str
    labels: dict[str, str]
    times: Values
    values: Values


class _Blanks(dict[str, Any]):
    """The fields of a log line. Those that nobody gave are the ids and addresses that differ on every line."""

    def __init__(self, rng: random.Random, fields: dict[str, Any]) -> None:
        super().__init__(fields)
        self._rng = rng

    def __missing__(self, key: str) -> object:
        if key == "ip":
            return f"10.{self._rng.randint(8, 40)}.{self._rng.randint(0, 255)}.{self._rng.randint(2, 250)}"
        low, high = {"id": (10**7, 10**8), "pid": (1_000, 60_000), "n": (2, 900), "small": (1, 9)}[key]
        return self._rng.randint(low, high)


class Recording:
    """Tick `i` covers `tick` seconds from `times[i]`. Times are seconds since `start`."""

    def __init__(self, rng: random.Random, seconds: float, tick: int, scrape: int) -> None:
        self.rng = rng
        self.noise = np.random.default_rng(rng.getrandbits(64))
        self.start = EARLIEST_START + rng.randrange(200 * DAY // 60) * 60
        self.tick = tick
        self.scrape = scrape
        self.times: Values = np.arange(int(seconds // tick), dtype=np.float64) * tick
        self.seconds = len(self.times) * tick
        self.labels: dict[str, str] = {}  # added to all that is recorded from now on
        self.series: list[Series] = []
        self.lines: list[dict[str, Any]] = []
        self.changes: list[dict[str, Any]] = []
        self.edges: list[dict[str, str]] = []
        self.incident: dict[str, Any] = {}
        self._scraped: dict[str, NDArray[np.int64]] = {}

    def drift(self, spread: float, memory: float = 120) -> Values:
        """A factor around 1 that wanders, and forgets its past within about `memory` seconds."""
        keep = np.exp(-self.tick / memory)
        kernel = keep ** np.arange(int(5 * memory / self.tick) + 1)
        shocks = self.noise.normal(0, spread * np.sqrt(1 - keep**2), len(self.times) + len(kernel) - 1)
        factor: Values = np.exp(np.convolve(shocks, kernel, mode="valid"))
        return factor

    def poll(self, entity: str, every: int) -> None:
        """Each target is scraped at its own moment within the interval."""
        stride = max(1, every // self.tick)
        self._scraped[entity] = np.arange(self.rng.randrange(stride), len(self.times), stride)

    def gauge(
        self, entity: str, metric: str, values: Signal, jitter: float = 0, alive: Signal = 1, /, **labels: str
    ) -> None:
        if entity not in self._scraped:
            self.poll(entity, self.scrape)
        ticks = self._scraped[entity]
        ticks = ticks[self._each_tick(alive)[ticks] > 0]
        seen = self._each_tick(values)[ticks]
        if jitter:
            seen = seen * self.noise.lognormal(0, jitter, len(seen))
        self.series.append(Series(entity, metric, self.labels | labels, self.times[ticks] + self.tick, seen))

    def events(self, rates: Signal) -> Values:
        """How many events fall in each tick, at these rates per second."""
        return self.noise.poisson(np.maximum(self._each_tick(rates), 0) * self.tick).astype(np.float64)

    def total(self, entity: str, metric: str, amounts: Values, alive: Signal = 1, /, **labels: str) -> None:
        """A counter of these amounts per tick. It has run for a while, and starts from zero after each death."""
        running = np.cumsum(amounts) + np.round(amounts[:20].mean() * 5_000)
        at_last_death = np.maximum.accumulate(np.where(self._each_tick(alive) > 0, 0, running))
        self.gauge(entity, metric, running - at_last_death, 0, alive, **labels)

    def counter(self, entity: str, metric: str, rates: Signal, alive: Signal = 1, /, **labels: str) -> None:
        self.total(entity, metric, self.events(rates), alive, **labels)

    def log(self, at: float, entity: str, line: str, /, **fields: Any) -> None:
        """`line` is a level, a space and a format string."""
        if 0 <= at < self.seconds:
            level, message = line.split(" ", 1)
            message = message.format_map(_Blanks(self.rng, fields))
            self.lines.append({"timestamp": at, "entity": entity, "level": level, "message": message} | self.labels)

    def logs(self, entity: str, line: str, rates: Signal, most: float = 0.3, /, **fields: Any) -> None:
        """Lines at these rates, held under `most` a second as a sampling logger does. Arrays give a field per tick."""
        most *= min(1, 5 / self.tick)
        counts = self.events(most * np.tanh(self._each_tick(rates) / most)).astype(np.int64)
        for tick in np.repeat(np.arange(len(counts)), counts):
            now = {
                name: round(value[tick] * self.rng.lognormvariate(0, 0.15)) if isinstance(value, np.ndarray) else value
                for name, value in fields.items()
            }
            self.log(float(self.times[tick]) + self.rng.random() * self.tick, entity, line, **now)

    def moments(self, happened: Values | NDArray[np.bool_]) -> list[float]:
        return [float(at) + self.rng.random() for at in self.times[happened > 0]]

    def change(self, at: float, entity: str, kind: str, summary: str, diff: str | None = None) -> None:
        record = {"timestamp": at, "entity": entity, "kind": kind, "summary": summary}
        self.changes.append(record | ({"diff": diff} if diff else {}) | self.labels)

    def edge(self, source: str, target: str, **more: str) -> None:
        edge = {"from": source, "to": target} | more
        if edge not in self.edges:
            self.edges.append(edge)

    def hide(self, entity: str) -> None:
        """Leave the entity in the topology and nowhere else."""
        self.series = [series for series in self.series if series.entity != entity]
        self.lines = [line for line in self.lines if line["entity"] != entity]
        self.changes = [change for change in self.changes if change["entity"] != entity]

    def alert(self, title: str, entity: str, firing: NDArray[np.bool_] | None, after: float) -> None:
        """Page a few minutes after the rule first fires. With no rule, it is a person's false alarm."""
        fired = after
        if firing is not None:
            moments = self.times[firing & (self.times >= after)]
            if not len(moments):
                raise RuntimeError(f"the simulated fault never caused its symptom: {title}")
            fired = float(moments[0])
        noticed = min(fired + self.rng.randint(120, 300), self.seconds - 60)
        self.incident = {"title": title, "start": self._iso(noticed), "end": self._iso(self.seconds), "entity": entity}

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.rng.shuffle(self.edges)
        files = {
            "incident.json": [json.dumps(self.incident, indent=1, ensure_ascii=False), "\n"],
            "topology.json": [json.dumps({"edges": self.edges}, indent=1), "\n"],
            "metrics.csv": self._metric_rows(),
            "logs.jsonl": self._json_lines(self.lines),
            "changes.jsonl": self._json_lines(self.changes),
        }
        for name, text in files.items():
            with (folder / name).open("w", encoding="utf-8", newline="") as file:
                file.writelines(text)

    def _metric_rows(self) -> Iterator[str]:
        names = sorted({name for series in self.series for name in series.labels})
        yield _csv_row(["timestamp", "entity", "metric", "value", *names]) + "\n"
        for series in sorted(self.series, key=lambda series: (series.entity, series.metric)):
            head = _csv_row([series.entity, series.metric])
            tail = _csv_row(["", *(series.labels.get(name, "") for name in names)]) if names else ""
            samples = zip((series.times + self.start).tolist(), series.values.round(4).tolist(), strict=True)
            yield "".join(f"{at:.0f},{head},{value:.15g}{tail}\n" for at, value in samples)

    def _json_lines(self, records: list[dict[str, Any]]) -> Iterator[str]:
        for record in sorted(records, key=lambda record: record["timestamp"]):
            yield json.dumps(record | {"timestamp": self._iso(record["timestamp"])}, ensure_ascii=False) + "\n"

    def _iso(self, at: float) -> str:
        return datetime.fromtimestamp(self.start + at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def _each_tick(self, values: Signal) -> Values:
        return np.broadcast_to(np.asarray(values, dtype=np.float64), self.times.shape)


def _csv_row(cells: Iterable[str]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(cells)
    return text.getvalue()
