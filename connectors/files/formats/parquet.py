"""Parquet files, as frames with one column for each field."""

import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from ops_rca_connectors.files import limits
from ops_rca_connectors.files.formats.intake import Intake, numbered
from ops_rca_connectors.files.formats.records import BATCH, Wanted

_STDERR = threading.Lock()


def parquet_frames(intake: Intake, wanted: Wanted) -> Iterator[pl.DataFrame]:
    intake.unit, intake.header_line = "row", 0
    with intake.path.open("rb") as file:
        packed = not intake.path.is_file() or file.read(4) != b"PAR1"
    with _refusing(intake):
        table = pl.scan_parquet(b"".join(intake.blocks) if packed else intake.path, glob=False, hive_partitioning=False)
        rows, width = table.select(pl.len()).collect().item(), len(table.collect_schema())
    if rows * width > limits.PARQUET_CELLS:
        raise limits.too_many(intake.path, "cells", limits.PARQUET_CELLS)
    size = max(20 * BATCH // max(width, 1), 1)
    for start in range(0, rows, size):
        with _refusing(intake):
            columns = dict(_flat_columns(table.slice(start, size).collect()))
        intake.keys = list(columns)
        yield numbered(pl.DataFrame({name: column for name, column in columns.items() if wanted(name)}), start + 1)


@contextmanager
def _refusing(intake: Intake) -> Iterator[None]:
    """polars prints a panic straight to standard error, so that is held back until the read is known to be sound."""
    with _STDERR, tempfile.TemporaryFile() as held, os.fdopen(os.dup(2), "wb") as stderr:
        os.dup2(held.fileno(), 2)
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            cause = "it is damaged" if isinstance(error, pl.exceptions.PanicException) else str(error).split("\n")[0]
            raise intake.error(f"is not a readable Parquet file: {cause}") from None
        finally:
            os.dup2(stderr.fileno(), 2)
        held.seek(0)
        stderr.write(held.read())


def _flat_columns(frame: pl.DataFrame, prefix: str = "") -> Iterator[tuple[str, pl.Series]]:
    for column in frame:
        name = prefix + column.name
        if isinstance(column.dtype, pl.Struct):
            yield from _flat_columns(column.struct.unnest(), f"{name}.")
        elif column.dtype.is_nested():
            yield name, column.to_frame("value").select(pl.struct("value").struct.json_encode()).to_series()
        elif not name.startswith("__index_level_") or isinstance(column.dtype, pl.Datetime):
            plain = column.dtype.is_numeric() or isinstance(column.dtype, pl.Datetime)
            yield "time" if name.startswith("__index_level_") else name, column if plain else column.cast(pl.String)
