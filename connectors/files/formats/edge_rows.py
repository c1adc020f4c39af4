"""Edges from JSON, YAML or CSV."""

from collections.abc import Iterator
from typing import Any

from ops_rca_connectors.files import limits
from ops_rca_connectors.files.answers import Origin
from ops_rca_connectors.files.formats import fields, records
from ops_rca_connectors.files.formats.delimited import Table, find_header
from ops_rca_connectors.files.formats.intake import Intake, Intakes, Paths, listed, quoted
from ops_rca_connectors.files.formats.naming import Naming
from ops_rca_connectors.files.formats.parquet import parquet_frames
from ops_rca_connectors.files.formats.tables import lacking
from ops_rca_connectors.files.options import ReadOptions
from ops_rca_connectors.files.text import parse_yaml
from ops_rca_connectors.reading import Edge


def load_topology(paths: Paths, options: ReadOptions) -> tuple[Origin, list[Edge]]:
    """A missing edge hides a route, so one that cannot be read is an error and not a count."""
    intakes, naming = Intakes(paths, options), Naming(options)
    edges: set[Edge] = set()
    entities: set[str] = set()
    for intake in intakes:
        for number, record in _records(intake):
            edge = _edge(intake, number, record, naming)
            edges.add(edge)
            entities.update((edge.source, edge.target))
            intake.kept += 1
            if intake.kept > limits.GRAPH_EDGES or len(edges) > limits.GRAPH_EDGES:
                raise limits.too_many(intake.path, "edges", limits.GRAPH_EDGES)
            if len(entities) > limits.GRAPH_ENTITIES:
                raise limits.too_many(intake.path, "entities", limits.GRAPH_ENTITIES)
    order = sorted(
        edges, key=lambda e: (e.source, e.target, e.source_port or "", e.target_port or "", e.relation, e.inferred)
    )
    return intakes.origin(), order


def _records(intake: Intake) -> Iterator[tuple[int, Any]]:
    layout = records.json_layout(intake)
    if intake.is_parquet:
        frames = parquet_frames(intake, fields.LINE.__ne__)
    elif layout == "lines" and intake.head.strip().count("\n"):
        frames = records.JsonLines(intake, fields.LINE.__ne__, (), (), every_key=True).frames()
    elif not layout and (header := find_header(intake, fields.SOURCE)):
        intake.keys, intake.header_line = header.names, header.line
        if not (targets := fields.having(header.names, fields.TARGET)):
            raise lacking(intake, fields.TARGET)
        frames = Table(intake, header, targets[:1]).frames()
    else:
        yield from _document_edges(intake, is_json=bool(layout) or ".json" in intake.path.name.lower())
        return
    for frame in frames:
        yield from ((row.pop(fields.LINE), row) for row in frame.iter_rows(named=True))


def _document_edges(intake: Intake, *, is_json: bool) -> Iterator[tuple[int, Any]]:
    if intake.is_empty:
        raise intake.error("is empty")
    if is_json:
        document, *more = list(records.documents(intake, limits.GRAPH_BYTES)) or [None]
        if more:
            raise intake.error("holds more than one JSON document")
    else:
        document = parse_yaml(records.whole_text(intake, limits.YAML_BYTES), intake.path, only_text=True)
    if isinstance(document, dict):
        keys = {fields.plain(str(key)): key for key in document}
        if key := next((keys[name] for name in ("edges", "links", "dependencies", "data") if name in keys), None):
            document = document[key]
        elif fields.having(keys, fields.SOURCE):
            document = [document]
    is_map = isinstance(document, dict) and not fields.having(map(str, document), ["nodes", "services"])
    if is_map and document and all(map(_is_list_of_names, document.values())):
        document = [{"from": source, "to": target} for source, targets in document.items() for target in targets or ()]
    if not isinstance(document, list):
        found = f"; found {listed(map(str, document))}" if isinstance(document, dict) else ""
        raise intake.error(f'has no list of `edges`, such as {{"edges": [{{"from": "api", "to": "db"}}]}}{found}', 1)
    if len(document) > limits.GRAPH_EDGES:
        raise limits.too_many(intake.path, "edges", limits.GRAPH_EDGES)
    intake.unit = "edge"
    return enumerate(document, 1)


def _is_list_of_names(value: Any) -> bool:
    return value in (None, "") or (isinstance(value, list) and all(isinstance(name, str) for name in value))


def _edge(intake: Intake, number: int, record: Any, naming: Naming) -> Edge:
    if isinstance(record, list) and len(record) == 2:
        record = {"from": record[0], "to": record[1]}
    if not isinstance(record, dict):
        raise intake.error(f"{quoted(record)} is not an object with `from` and `to`", number)
    cells = {
        fields.plain(str(key)): text
        for key, value in record.items()
        if isinstance(value, str | int | float)
        and (text := str(records.cell_text(value)).strip()) not in ("", "null", "~")
    }
    ends = []
    for names in (fields.SOURCE, fields.TARGET):
        if not (name := next(filter(None, map(cells.get, names)), None)):
            raise intake.error(f"has no name in `{names[0]}`; its keys are {listed(map(str, record))}", number)
        ends.append(naming.alias(name))
    relation = fields.plain(cells.get("relation", "depends_on"))
    if relation not in ("depends_on", "runs_on"):
        raise intake.error(f"`relation` is {quoted(cells['relation'])}, and must be depends_on or runs_on", number)
    return Edge(
        source=ends[0],
        target=ends[1],
        source_port=cells.get("from_port") or cells.get("source_port"),
        target_port=cells.get("to_port") or cells.get("target_port"),
        relation="runs_on" if relation == "runs_on" else "depends_on",
        inferred=cells.get("inferred", "").lower() == "true",
    )
