"""Which entity a row is about, when an export has no `entity` column."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ops_rca_connectors.files.formats import fields
from ops_rca_connectors.files.formats.intake import Intake
from ops_rca_connectors.files.formats.tables import lacking, naming_fields
from ops_rca_connectors.files.options import ReadOptions
from ops_rca_connectors.identity import Identity, Matcher, Scope, Sighting, host_of, workload_of

HINT = "\0hint"  # a field that counts only if it is the name of a known entity
_SCOPE_MARK = "\0"
_EXPORTER_JOB = re.compile(r"(?i)^(?:node|snmp|blackbox|kubelet|cadvisor|kubernetes|kube-state|federate|telegraf|gnmi)")
_NOT_ITS_OWN = re.compile(r"(?i)peer|upstream|backend|remote|dest|callee|message|msg|summary|level|path|ur[il]")
_FILE_ENDING = re.compile(r"(?i)(?:\.(?:gz|bz2|xz|zst|csv|tsv|txt|log|out|jsonl?|ndjson|parquet|logfmt|[0-9]{1,3}))+$")
_FILE_NOISE = re.compile(r"(?i)[-_. ](?:logs?|metrics|changes|20[0-9]{2}-?[0-9]{2}-?[0-9]{2}.*)$| \([0-9]+\)$")
_GRAFANA_FILE = re.compile(r"(.+?)-data-(?:as-\w+-)?20[0-9]{2}.*")
_NAMELESS = re.compile(r"(?i)metrics?|logs?|changes|export|data|output|stdin|[0-9]*")


def tidy(name: str) -> str:
    return name.strip() if name.isascii() else unicodedata.normalize("NFC", name).strip()


@dataclass(frozen=True)
class FileName:
    stem: str | None  # None if it says nothing, as `metrics.csv`
    is_panel: bool  # Grafana names a download after its panel

    @classmethod
    def of(cls, path: Path) -> "FileName":
        stem = _FILE_ENDING.sub("", path.name.encode(errors="replace").decode())
        if stem.startswith("Explore-logs-"):
            return cls(None, False)
        if panel := _GRAFANA_FILE.fullmatch(stem):
            return cls(tidy(panel[1]), True)
        stem = tidy(_FILE_NOISE.sub("", _FILE_NOISE.sub("", stem)))
        return cls(None if _NAMELESS.fullmatch(stem) else stem, False)


class Naming:
    """Names carry their namespace until `final` has seen them all, and can tell whether they need it."""

    def __init__(self, options: ReadOptions) -> None:
        self._identity = options.identity or Identity()
        self._configured = [fields.plain(label) for label in self._identity.labels]
        self._matcher = Matcher(self._identity, options.entities)
        self._entities = options.entities
        self._aliases: dict[str, str] = {}
        self._by_row: dict[tuple[str, ...], dict[tuple[str | None, ...], str | None]] = {}
        self._given: set[str | None] = set()

    def known(self, name: str) -> str | None:
        return self._matcher.match(name) or self._matcher.match(workload_of(name))

    def alias(self, name: str) -> str:
        if name not in self._aliases:
            self._aliases[name] = self._identity.canonical(tidy(name).replace(_SCOPE_MARK, ""))
        return self._aliases[name]

    def of_fields(self, row: Mapping[str, str | None]) -> str | None:
        values = {
            key if key == HINT else fields.plain(key): text
            for key, value in row.items()
            if value and (text := tidy(value).replace(_SCOPE_MARK, "")) not in ("", "-")
        }
        groups = (fields.CLUSTER, fields.ENVIRONMENT, fields.NAMESPACE)
        scope = Scope(*(next((values[key] for key in group if key in values), "") for group in groups))
        if "entity" in values:
            name: str | None = self.alias(values["entity"])
            self._given.add(name)
            # Beside a given name, `cluster` is as likely to be a proxy's upstream as a place.
            scope = scope._replace(cluster="")
        else:
            name = self._choose(values)
        return _SCOPE_MARK.join((name, *scope)) if name and any(scope) else name

    def _choose(self, values: dict[str, str]) -> str | None:
        """The configured field; else one that names a known entity; else the most informative one."""
        if key := next((key for key in self._configured if key in values), None):
            return self._base(key, values[key])
        keys = [key for key in fields.ENTITY if key in values]
        keys = [key for key in keys if not values[key].startswith("unknown_service")] or keys
        for key in (*keys, HINT):
            if key in values and (name := self._matcher.match(values[key]) or self.known(self._base(key, values[key]))):
                return name
        if _EXPORTER_JOB.match(values.get("job", "")) and len(keys) > 1:
            keys.remove("job")  # it names the exporter, and not what that watches
        if values.get("syslog_identifier") == "kernel" and len(keys) > 1:
            keys.remove("syslog_identifier")
        return self._base(keys[0], values[keys[0]]) if keys else None

    def _base(self, key: str, value: str) -> str:
        if key == "systemd_unit":
            value = value.removesuffix(".service")
        key = "pod" if key in fields.POD else key
        return self._identity.base_name(Sighting(key, host_of(value) if key in fields.HOST else value)) or value

    def is_open(self, intake: Intake) -> bool:
        """Whether neither the user nor the file's name says which known entity a file is about."""
        return bool(self._entities) and not intake.entity and not self.known(FileName.of(intake.path).stem or "")

    def field_in(self, intake: Intake, rows: Iterable[Mapping[str, object]]) -> str | None:
        """Where no usual field names the entity, the one that holds the most known entities, as `consumergroup` may."""
        if not self.is_open(intake):
            return None
        cells = sorted({(key, cell) for row in rows for key, cell in row.items() if isinstance(cell, str)})
        if fields.having(dict(cells), (*self._configured, *fields.ENTITY)):
            return None
        known = Counter(key for key, cell in cells if self._matcher.match(cell) and not _NOT_ITS_OWN.search(key))
        return max(known, key=known.__getitem__, default=None)

    def of_file(self, intake: Intake) -> str:
        if intake.entity:
            return self.alias(intake.entity)
        stem = FileName.of(intake.path).stem
        if not stem:
            advice = f". If it is all about one service, pass it as SERVICE={intake.path.name}"
            raise lacking(intake, fields.ENTITY, advice) if intake.keys else intake.error(f"names no entity{advice}")
        # A pod's file goes by its workload, but `db-1` may be a host.
        return self.known(stem) or self.alias(stem if re.search(r"-[0-9]+$", stem) else workload_of(stem))

    def column(self, intake: Intake, frame: pl.DataFrame) -> pl.Series:
        """The entity of each row; null if other rows have a field for it and this one has not."""
        columns = fields.having(frame.columns, naming_fields(intake))
        explicit = fields.having(columns, ["entity"])
        if explicit and not frame[explicit[0]].has_nulls():
            columns = [explicit[0], *fields.having(columns, (*fields.ENVIRONMENT, *fields.NAMESPACE))]
        fallback = None
        if intake.entity or not fields.having([*columns, *intake.keys], (*self._configured, *fields.ENTITY)):
            if intake.entity or HINT not in frame or FileName.of(intake.path).stem:
                fallback = self.of_file(intake)
            columns = [] if intake.entity else columns
        columns += [HINT] * (HINT in frame and not intake.entity)
        if not columns:
            return pl.repeat(fallback, frame.height, dtype=pl.String, eager=True)
        rows = pl.DataFrame([frame[name].cast(pl.String) for name in columns])
        distinct = rows.unique() if columns[1:] else rows.to_series().unique().to_frame()  # four times as fast
        found = self._by_row.setdefault(tuple(columns), {})
        for row in distinct.rows():
            if row not in found:
                found[row] = self.of_fields(dict(zip(columns, row, strict=True)))
        names = pl.Series([found[row] or fallback for row in distinct.rows()], dtype=pl.String)
        if columns == [HINT] and names.null_count() == len(names) and not intake.kept:
            self.of_file(intake)
        if len(columns) == 1 and names.equals(distinct.to_series()):
            return rows.to_series()
        return rows.hash_rows().replace_strict(distinct.hash_rows(), names, return_dtype=pl.String)

    def final(self, names: Iterable[str]) -> dict[str, str]:
        """The last word on each name that carries a namespace, or that differs from another only in case."""
        placed = {}
        for full in names:
            name, *parts = full.split(_SCOPE_MARK)
            placed[full] = (name, Scope(*parts))
        spelt = {name.casefold(): name for name, _ in sorted(placed.values())}
        stands = self._given | set(self._entities)
        placed = {full: (n if n in stands else spelt[n.casefold()], scope) for full, (n, scope) in placed.items()}
        entities = self._identity.entity_names(placed.values())
        in_production = {name for name, scope in placed.values() if scope.is_production}
        in_rehearsal = {name for name, scope in placed.values() if scope.is_rehearsal}
        for name, scope in placed.values():
            if any(scope) and f"{scope}/{name}" in self._entities:
                entities[name, scope] = f"{scope}/{name}"
            elif name in self._given:
                # A given name stands, unless it is shared by production and a copy of it.
                shared = name in in_production and name in in_rehearsal
                elsewhere = scope.is_production if self._identity.home.is_rehearsal else scope.is_rehearsal
                entities[name, scope] = f"{scope}/{name}" if shared and elsewhere else name
        return {full: entities[pair] for full, pair in placed.items() if entities[pair] != full}

    def finished(self, frame: pl.DataFrame) -> pl.DataFrame:
        names = {name for found in self._by_row.values() for name in found.values() if name}
        is_final = not any(_SCOPE_MARK in name for name in names) and len({n.casefold() for n in names}) == len(names)
        renamed = {} if is_final else self.final(frame["entity"].unique())
        return frame.with_columns(pl.col("entity").replace(renamed)) if renamed else frame
