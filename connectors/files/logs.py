"""Answer log queries from files."""

import math
from typing import Any

import numpy as np
import polars as pl

from ops_rca_connectors.files.answers import FileConnector, Origin, grep
from ops_rca_connectors.files.formats.intake import Paths
from ops_rca_connectors.files.formats.log_rows import load_logs
from ops_rca_connectors.files.log_index import EntityLog
from ops_rca_connectors.files.options import DEFAULTS, ReadOptions
from ops_rca_connectors.query import Inventory, LogCount, LogPattern, LogSample, Query, Window
from ops_rca_connectors.reading import LogLine, PatternCount, Reading

MAX_STEPS = 1_000_000


def open_logs(paths: Paths, options: ReadOptions = DEFAULTS) -> "LogFiles":
    return LogFiles(*load_logs(paths, options))


class LogFiles(FileConnector):
    kind = "logs"

    def __init__(self, origin: Origin, lines: pl.DataFrame) -> None:
        """`lines` has the columns time, entity, level, message and file, and perhaps trace_id, in any order."""
        super().__init__(origin)
        self._lines = lines
        self._logs: dict[str, EntityLog] = {}
        groups = lines.select("entity").with_row_index("row").group_by("entity").agg("row").sort("entity")
        rows, ends = groups["row"].explode().drop_nulls().to_numpy(), groups["row"].list.len().cum_sum().to_numpy()
        self._rows = dict(zip(groups["entity"], np.split(rows, ends), strict=False))
        self._times = lines["time"].to_numpy()
        if lines.height:
            self.span = Window(start=self._times.min(), end=self._times.max())

    def log_of(self, entity: str) -> EntityLog | None:
        if entity in self._rows and entity not in self._logs:
            self._logs.setdefault(entity, EntityLog(_in_order(self._lines[self._rows[entity]])))
        return self._logs.get(entity)

    def read(self, query: Query) -> Reading:
        match query:
            case Inventory(of="logs"):
                inside = (self._times >= query.window.start) & (self._times <= query.window.end)
                names = [entity for entity, rows in self._rows.items() if inside[rows].any()]
                gaps = self._unseen(query.window) + self._over(len(names), query.limit, "entities")
                return self._answer(query, bool(names), gaps, entities=names[: query.limit])
            case LogSample():
                lines = [
                    line_of(entity, row)
                    for entity in dict.fromkeys(query.entities)
                    if (log := self.log_of(entity))
                    for row in log.sample(query.window, query.limit).iter_rows()
                ]
                gaps = self._unseen(query.window, query.entities, self._rows)
                return self._answer(query, bool(lines), gaps, lines=lines, native=grep(self.origin.files, ()))
            case LogCount():
                if query.step <= 0 or query.window.length / query.step > MAX_STEPS:
                    return Reading.lacking(query, self.name, "failed", f"a step of {query.step:g} s is too fine")
                counts = [self._count(pattern, query.window, query.step) for pattern in query.patterns]
                gaps = self._unseen(query.window, query.entities, self._rows)
                return self._answer(query, any(count.first is not None for count in counts), gaps, counts=counts)
        return super().read(query)

    def _count(self, pattern: LogPattern, window: Window, step: float) -> PatternCount:
        steps = max(math.ceil(window.length / step), 1)
        log = self.log_of(pattern.entity)
        times = log.times[log.matching(pattern, window)] if log else np.empty(0)
        # The window is closed, so a line at its very end belongs to the last step.
        places = np.minimum((times - window.start) // step, steps - 1).astype(np.int64)
        return PatternCount(
            pattern=pattern,
            counts=np.bincount(places, minlength=steps).astype(np.float64),
            first=times[0] if len(times) else None,
            last=times[-1] if len(times) else None,
            native=grep(self.origin.files, filter(None, (pattern.entity, pattern.level, *pattern.words))),
        )


def line_of(entity: str, row: tuple[Any, ...]) -> LogLine:
    time, level, message, trace_id = (*row, None)[:4]
    return LogLine(timestamp=time, entity=entity, level=level, message=message, trace_id=trace_id)


def _in_order(lines: pl.DataFrame) -> pl.DataFrame:
    """Sorted, without duplicates. With times in whole seconds, equal lines of one file are real repeats, and stay."""
    compared = ["time", "level", "message"]
    columns = [*compared, *({"trace_id"} & set(lines.columns))]
    lines = lines.sort("time")
    times = lines["time"].to_numpy()
    same = np.diff(times) == 0
    if not same.any():
        return lines.select(columns)
    tied = np.append(same, False) | np.append(False, same)
    repeat = pl.lit(0) if (times % 1).any() else pl.int_range(pl.len()).over("file", *compared)
    distinct = lines.filter(tied).select(*columns, repeat=repeat).unique([*compared, "repeat"], keep="first")
    settled = distinct.sort("time", "message", "level", "repeat").drop("repeat")
    return lines.filter(~tied).select(columns).merge_sorted(settled, "time")
