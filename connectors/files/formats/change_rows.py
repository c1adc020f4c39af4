"""Change records from JSON, CSV, logfmt or Parquet."""

import polars as pl

from ops_rca_connectors.files import limits
from ops_rca_connectors.files.answers import Origin, grep
from ops_rca_connectors.files.formats import fields
from ops_rca_connectors.files.formats.intake import Intakes, Paths
from ops_rca_connectors.files.formats.naming import Naming
from ops_rca_connectors.files.formats.tables import event_frames, no_header
from ops_rca_connectors.files.formats.times import Clock
from ops_rca_connectors.files.options import ReadOptions
from ops_rca_connectors.reading import Change

_OPTIONAL = ("diff", "native", "link")


def load_changes(paths: Paths, options: ReadOptions) -> tuple[Origin, list[Change]]:
    """Oldest first, and each once."""
    intakes, naming, parts = Intakes(paths, options), Naming(options), []
    for intake in intakes:
        if intake.is_empty:
            continue
        if (frames := event_frames(intake, fields.SUMMARY, (*fields.KIND, *_OPTIONAL), naming=naming)) is None:
            raise no_header(intake, fields.TIME)
        clock = Clock(options)
        for frame in frames:
            rows = frame.select(
                fields.LINE,
                entity=naming.column(intake, frame),
                kind=fields.text_of(frame, fields.KIND).str.strip_chars().fill_null("change"),
                summary=fields.text_of(frame, fields.SUMMARY).str.strip_chars(),
                **{name: fields.text_of(frame, [name]) for name in _OPTIONAL},
            )
            rows = clock.timed(intake, rows, fields.first_of(frame, fields.TIME), "timestamp")
            rows = intake.drop(rows, rows["entity"].is_null(), "names no entity")
            rows = intake.drop(rows, rows["summary"].is_null(), "has no summary")
            intake.kept += rows.height
            if intake.kept > limits.CHANGES:
                raise limits.too_many(intake.path, "changes", limits.CHANGES)
            parts.append(rows.drop(fields.LINE))
    origin = intakes.origin()
    if not parts:
        return origin, []
    rows = naming.finished(pl.concat(parts)).unique().sort("timestamp", "entity", "summary", "kind", "diff")
    return origin, [
        Change(**row | {"native": grep(origin.files, [row["entity"]]) if row["native"] is None else row["native"]})
        for row in rows.iter_rows(named=True)
    ]
