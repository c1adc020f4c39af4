"""Write telemetry as the tools that people use would export it, and read back what a connector holds."""

import csv
import io
import json
from datetime import UTC, datetime

from ops_rca_connectors import Changes, Inventory, LogCount, LogPattern, Neighbours, Series, Window

ALL_TIME = Window(start=0, end=4e9)


def stamp(seconds, spelling="%Y-%m-%dT%H:%M:%S.%fZ", zone=UTC):
    return datetime.fromtimestamp(seconds, zone).strftime(spelling)


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def json_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def metric_rows(series, time=lambda seconds: seconds, value=repr):
    labels = sorted({name for one in series for name in one.labels})
    return [["timestamp", "entity", "metric", "value", *labels]] + [
        [time(moment), one.entity, one.metric, value(number), *(one.labels.get(name, "") for name in labels)]
        for one in series
        for moment, number in zip(one.times.tolist(), one.values.tolist(), strict=True)
    ]


def log_records(lines, time=stamp):
    return [line.model_dump() | {"timestamp": time(line.timestamp)} for line in lines]


def write(path, content, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return path


def as_samples(series):
    """Comparable even with NaN among the values."""
    return {
        (one.entity, one.metric, *sorted(one.labels.items())): [
            (time, f"{value:.9g}") for time, value in zip(one.times.tolist(), one.values.tolist(), strict=True)
        ]
        for one in series
    }


def as_lines(lines):
    return sorted(((line.timestamp, line.entity, line.level, line.message) for line in lines), key=repr)


def entities_of(connector):
    return connector.read(Inventory(window=ALL_TIME, of=connector.kind)).entities


def samples_of(connector):
    return as_samples(connector.read(Series(window=ALL_TIME, entities=entities_of(connector))).series)


def lines_of(connector):
    rows = [(entity, row) for entity in entities_of(connector) for row in connector.log_of(entity).lines.rows()]
    return sorted(((time, entity, level, message) for entity, (time, level, message) in rows), key=repr)


def losses_of(connector):
    query = {
        "metrics": Series(window=ALL_TIME, entities=()),
        "logs": LogCount(window=ALL_TIME, patterns=(LogPattern(entity="any"),), step=1e9),
        "changes": Changes(window=ALL_TIME),
        "topology": Neighbours(window=ALL_TIME),
    }[connector.kind]
    return [gap.reason for gap in connector.read(query).gaps if gap.status == "partial"]
