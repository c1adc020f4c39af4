"""Metrics from long and wide tables, and from Prometheus's JSON."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from ops_rca_connectors.files.answers import Origin
from ops_rca_connectors.files.formats import fields, records
from ops_rca_connectors.files.formats.delimited import Table, find_header
from ops_rca_connectors.files.formats.fields import LABEL_PREFIX, LINE
from ops_rca_connectors.files.formats.intake import Intake, Intakes, Paths, quoted
from ops_rca_connectors.files.formats.naming import FileName, Naming, tidy
from ops_rca_connectors.files.formats.numbers import Numbers, look_like_numbers
from ops_rca_connectors.files.formats.parquet import parquet_frames
from ops_rca_connectors.files.formats.tables import lacking, no_header
from ops_rca_connectors.files.formats.times import Clock
from ops_rca_connectors.files.options import ReadOptions
from ops_rca_connectors.files.samples import SampleCollector, Samples, SeriesKey

_TIME, _METRIC, _VALUE, _SERIES = "\0time", "\0metric", "\0value", "\0series"
_SELECTOR = re.compile(r"([^{}]*)\{(.*=.*|)\}", re.DOTALL)
_LABEL = re.compile(r'(?<![\w.])([\w.]++)"?\s*+=\s*+(?:"((?:[^"\\]|\\.)*+)"|([^,]*+))')
_ROW_NUMBERS = 8  # a column that differs in this many rows and more numbers them, and is no label


def load_metrics(paths: Paths, options: ReadOptions) -> tuple[Origin, Samples]:
    intakes, collector, naming = Intakes(paths, options), SampleCollector(), Naming(options)
    for intake in intakes:
        _MetricFile(intake, collector, naming).read()
    samples, clashing = collector.finish(naming.final)
    if not clashing:
        return intakes.origin(), samples
    loss = f"{len(clashing):,} samples were left out because their series has another value at the same time"
    return intakes.origin(
        f"{intakes.origin().name}: {loss} (first: {clashing[0].metric} of {clashing[0].entity})"
    ), samples


def split_selector(text: str) -> tuple[str, dict[str, str]] | None:
    """`name{label="value"}`, as Prometheus and Grafana name a series."""
    if not text.endswith("}") or not (found := _SELECTOR.fullmatch(text)):
        return None
    labels = {name: re.sub(r"\\(.)", r"\1", text) or bare for name, text, bare in _LABEL.findall(found[2])}
    return labels.pop("__name__", found[1].strip()), labels


class _MetricFile:
    def __init__(self, intake: Intake, collector: SampleCollector, naming: Naming) -> None:
        self._intake, self._collector, self._naming = intake, collector, naming
        self._clock, self._numbers = Clock(intake.options), Numbers(intake)
        self._file_name = FileName.of(intake.path)
        self._numbers_by_hash: dict[tuple[str, ...], dict[int, int]] = {}
        self._not_labels: set[str] | None = None
        self._roles: tuple[str, str | None, str | None] | None = None
        self._wide: list[str] | None = None
        self._entity_label: str | None = None

    def read(self) -> None:
        for frame in self._frames():
            self._take(fields.with_one_time(frame))

    def _frames(self) -> Iterator[pl.DataFrame]:
        intake, layout = self._intake, records.json_layout(self._intake)
        if intake.is_parquet:
            return parquet_frames(intake, LINE.__ne__)
        if layout == "lines":
            return records.JsonLines(intake, LINE.__ne__, (fields.TIME,), (), every_key=True).frames()
        if layout:
            return records.record_frames(
                intake, chain.from_iterable(map(self._document, records.documents(intake))), LINE.__ne__
            )
        if not (header := find_header(intake, fields.TIME)):
            raise no_header(intake, fields.TIME)
        intake.keys, intake.header_line = header.names, header.line
        time, metric, value = self._layout(header.names)
        if not value:
            return Table(intake, header).frames()
        needed = [time, value, *([metric] if metric else []), *fields.having(header.names, ["entity"])]
        return Table(intake, header, needed, numeric=[time, value]).frames()

    def _layout(self, columns: list[str]) -> tuple[str, str | None, str | None]:
        """The columns of time, metric and value. A wide table has neither of the last two."""
        times, metrics, values = (fields.having(columns, names) for names in (fields.TIME, fields.METRIC, fields.VALUE))
        if not times:
            raise lacking(self._intake, fields.TIME)
        if not values and fields.having(columns, ["metric"]):
            raise lacking(self._intake, fields.VALUE)
        if values and not metrics and (fields.having(columns, ["entity"]) or not self._file_name.stem):
            raise lacking(self._intake, fields.METRIC)
        for column in (times[0], *values[:1], *fields.having(columns, ["entity", "metric"])):
            if f"{column} (2)" in columns:
                raise self._intake.error(f"has two columns named {quoted(column)}", self._intake.header_line)
        return times[0], metrics[0] if metrics and values else None, values[0] if values else None

    def _take(self, frame: pl.DataFrame) -> None:
        intake = self._intake
        self._roles = self._roles or self._layout([name for name in frame.columns if name != LINE])
        time, metric, value = self._roles
        absent = [name for name in self._roles if name and name not in frame]  # JSON records need not be alike
        frame = frame.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)
        frame = self._clock.timed(intake, frame, frame[time], _TIME)
        if not frame.height:
            return
        others = [name for name in frame.columns if name not in (time, metric, value, _TIME, LINE)]
        if value:
            names = frame[metric].cast(pl.String) if metric else pl.lit(self._file_name.stem)
            labels = self._labels(frame, others)
            frame = frame.with_columns(frame[value].alias(_VALUE), names.alias(_METRIC))
            frame = intake.drop(frame, frame[_METRIC].is_null(), "names no metric")
        else:
            frame, labels = self._melted(frame, others)
        if not (frame := self._valued(frame)).height:
            return
        # A header in capitals had its labels capitalised too.
        lower = bool(value and metric and metric != metric.lower() and all(name[0].isupper() for name in labels))
        # Grafana's long export has the legend where others have the metric.
        is_legend = not value or fields.plain(metric or "").startswith("series")
        if not fields.having(labels, fields.ENTITY) and self._naming.is_open(intake) and (metric or not value):
            if any(map(self._naming.known, frame[_METRIC].unique().head(1000))):
                self._file_name = replace(self._file_name, is_panel=True)
            is_legend |= self._file_name.is_panel
        keys = pl.DataFrame([frame[name].cast(pl.String) for name in (_METRIC, *labels)])
        series = self._series(keys, is_legend, lower)
        self._keep(intake.drop(frame.with_columns(series.alias(_SERIES)), series < 0, "names no entity or no metric"))

    def _valued(self, frame: pl.DataFrame) -> pl.DataFrame:
        cells = frame[_VALUE]
        values = self._numbers.values(cells, frame[_METRIC], frame[LINE]).alias(_VALUE)
        return self._intake.drop(frame.with_columns(values), values.is_null(), "cannot read the value {}", cells)

    def _keep(self, frame: pl.DataFrame) -> None:
        self._intake.kept += frame.height
        self._collector.add(frame[_SERIES].to_numpy(), frame[_TIME].to_numpy(), frame[_VALUE].to_numpy())

    def _labels(self, frame: pl.DataFrame, columns: list[str]) -> list[str]:
        if self._not_labels is None:
            spread = columns and frame.height >= _ROW_NUMBERS and frame[_TIME].n_unique() >= _ROW_NUMBERS // 2
            candidates = [name for name in columns if spread and fields.plain(name) not in fields.ENTITY]
            self._not_labels = {
                name for name in candidates if not frame[name].has_nulls() and _varies_by_row(frame, name)
            }
        return [name for name in columns if name not in self._not_labels]

    def _melted(self, frame: pl.DataFrame, columns: list[str]) -> tuple[pl.DataFrame, list[str]]:
        """A wide table as a long one. Its columns of text are labels, and its empty cells are no samples."""
        if self._wide is None:
            self._wide = [
                name
                for name in columns
                if not name.endswith("}")
                and (fields.plain(name) in fields.ENTITY or not look_like_numbers(frame[name]))
            ]
        labels = [name for name in columns if name in self._wide]
        series = [name for name in columns if name not in self._wide]
        if not series and not self._intake.kept:
            raise lacking(self._intake, fields.VALUE)
        if not series:
            return frame.clear().with_columns(pl.lit(None, pl.String).alias(name) for name in (_VALUE, _METRIC)), labels
        rows = np.tile(np.arange(frame.height), len(series))
        long = pl.DataFrame([frame[name] for name in (_TIME, LINE, *labels)])[rows].with_columns(
            pl.concat([frame[name].cast(pl.String) for name in series], rechunk=True).alias(_VALUE),
            pl.Series(_METRIC, series).gather(np.repeat(np.arange(len(series)), frame.height)),
        )
        return long.filter(~pl.col(_VALUE).is_in(["", "undefined", "null"])), labels

    def _series(self, keys: pl.DataFrame, is_legend: bool, lower: bool) -> pl.Series:
        """The number of each row's series; -1 for a row without an entity."""
        keys = pl.DataFrame([column for column in keys if column.null_count() < keys.height])
        known = self._numbers_by_hash.setdefault(tuple(keys.columns), {})
        # Most files list one series after the other, so only the first row of each run is looked up.
        every = keys.hash_rows().to_numpy()
        starts = np.flatnonzero(np.append(True, every[1:] != every[:-1]))
        hashes = pl.Series(every[starts])
        firsts = hashes.arg_unique()
        distinct = hashes.gather(firsts)
        digests = distinct.to_list()
        new = [pair for pair in zip(starts[firsts.to_numpy()].tolist(), digests, strict=True) if pair[1] not in known]
        names = [name.lower() if lower else name for name in keys.columns[1:]]
        found = [
            (metric, {name: _label(name, cell) for name, cell in zip(names, cells, strict=True) if cell})
            for metric, *cells in keys[[row for row, _ in new]].iter_rows()
        ]
        self._find_entity_label(cells | (split_selector(metric) or ("", {}))[1] for metric, cells in found)
        for (_, digest), (metric, labels) in zip(new, found, strict=True):
            key = self._key(metric, labels, is_legend) if (metric := tidy(metric)) else None
            known[digest] = self._collector.number(key, self._intake.path) if key else -1
        numbers = pl.Series(list(map(known.get, digests)), dtype=pl.Int32)
        runs = hashes.replace_strict(distinct, numbers).to_numpy()
        return pl.Series(np.repeat(runs, np.diff(starts, append=len(every))))

    def _find_entity_label(self, labels: Iterable[dict[str, Any]]) -> None:
        self._entity_label = self._entity_label or self._naming.field_in(self._intake, labels)

    def _key(self, metric: str, cells: dict[str, str], is_legend: bool = False) -> SeriesKey | None:
        intake, naming = self._intake, self._naming
        if metric and "entity" in cells and not intake.entity and _are_plain(tuple(cells)) and metric[-1] != "}":
            given = naming.alias(cells.pop("entity"))
            return SeriesKey.of(given, metric, cells) if given else None
        if selector := split_selector(metric):
            metric, cells = selector[0], cells | selector[1]
        entity = naming.alias(intake.entity) if intake.entity else naming.of_fields(cells)
        if not entity and (named := cells.get(self._entity_label or "")):
            entity = naming.known(named) or naming.alias(named)
        explicit = fields.having(cells, ["entity"])
        labels = {
            re.sub(r"^labels\.", "", name).removeprefix(LABEL_PREFIX): tidy(cell)
            for name, cell in cells.items()
            if name not in explicit and (explicit or cell != entity or name == self._entity_label)
        }
        if not entity and fields.having(intake.keys, fields.ENTITY):
            return None
        if not entity and is_legend and not selector:
            entity, metric = self._split_legend(metric)
        if not metric and not self._file_name.stem:
            raise intake.error(
                "its series have no metric name; name the file after the metric, such as latency_seconds"
            )
        return SeriesKey.of(entity or naming.of_file(intake), metric or self._file_name.stem or "", labels)

    def _split_legend(self, legend: str) -> tuple[str | None, str]:
        """A legend is an entity and a metric, an entity in a metric's panel, or a metric in an entity's file."""
        if entity := self._naming.known(legend):
            return entity, ""
        for cut in list(re.finditer(r" - |: |[ :./|]", legend))[:20]:
            left, right = legend[: cut.start()].strip(), legend[cut.end() :].strip(" -|")
            if entity := self._naming.known(left):
                return entity, right
            if entity := self._naming.known(right):
                return entity, left
        panel_of = self._file_name.is_panel and self._naming.known(self._file_name.stem or "")
        if len(parts := re.split(r" - |: ", legend, maxsplit=1)) == 2 and all(map(str.strip, parts)):
            return self._naming.alias(parts[0]), parts[1].strip()
        return (self._naming.alias(legend), "") if self._file_name.is_panel and not panel_of else (None, legend)

    def _document(self, document: Any) -> list[Any]:
        """Take Prometheus series at once. Any other records are returned, to be read as a table."""
        intake = self._intake
        if isinstance(document, dict):
            if document.get("status") == "error":
                raise intake.error(f"holds Prometheus's error, not data: {quoted(document.get('error'))}")
            if doubt := document.get("warnings") or document.get("isPartial"):
                intake.notes.append(f"the server marked this answer as incomplete: {quoted(records.cell_text(doubt))}")
            if isinstance(document.get("data"), dict):
                document = document["data"]
        found = [document] if _is_series(document) else records.document_records(intake, document)
        listed = [(number, series) for number, series in enumerate(found, 1) if _is_series(series)]
        self._find_entity_label(series["metric"] for _, series in listed)
        for start in range(0, len(listed), 500):
            intake.unit = "series"
            self._take_series(listed[start : start + 500])
        return [record for record in found if not _is_series(record)]

    def _take_series(self, batch: list[tuple[int, dict[str, Any]]]) -> None:
        intake, rows = self._intake, []
        for place, series in batch:
            labels = {
                str(records.cell_text(name)): records.cell_text(value) or "" for name, value in series["metric"].items()
            }
            metric = labels.pop("__name__", "")
            key = self._key(metric, labels)
            points = series.get("values") or ([series["value"]] if "value" in series else [])
            if isinstance(series.get("timestamps"), list) and isinstance(points, list):  # VictoriaMetrics' export
                points = [list(point) for point in zip(series["timestamps"], points, strict=False)]
            if not key or not isinstance(points, list) or "histograms" in series:
                intake.lose(place, "is a native histogram or has no list of values")
                continue
            number = self._collector.number(key, intake.path)
            pairs = [point for point in points if isinstance(point, list) and len(point) == 2]
            if len(pairs) < len(points):
                intake.lose(place, "has a sample that is not [time, value]", len(points) - len(pairs))
            rows += [
                (place, number, key.metric, records.cell_text(time), records.cell_text(value)) for time, value in pairs
            ]
        schema = {LINE: pl.Int64, _SERIES: pl.Int32, _METRIC: pl.String, "time": pl.String, _VALUE: pl.String}
        frame = pl.DataFrame(rows, schema, orient="row")
        self._keep(self._valued(self._clock.timed(intake, frame, frame["time"], _TIME)))


@lru_cache(maxsize=1024)
def _are_plain(labels: tuple[str, ...]) -> bool:
    """Whether these labels need no closer look, as in most bundles."""
    return not fields.having(labels, (*fields.NAMESPACE, *fields.ENVIRONMENT)) and not any(
        label.startswith((LABEL_PREFIX, "labels.")) for label in labels
    )


def _label(name: str, cell: str) -> str:
    """pandas writes a status as `503.0` once its column has an empty cell."""
    return cell.removesuffix(".0") if name.endswith(("code", "status")) else cell


def _is_series(record: Any) -> bool:
    return isinstance(record, dict) and isinstance(record.get("metric"), dict)


def _varies_by_row(frame: pl.DataFrame, name: str) -> bool:
    """Whether the column is a row number, a note or a second time, which would make a series of every sample."""
    distinct = frame[name].n_unique()
    is_time = fields.plain(name) in fields.TIME and distinct == frame[_TIME].n_unique()
    return is_time or (distinct == frame.height and frame[_TIME].n_unique() * 50 >= frame.height)
