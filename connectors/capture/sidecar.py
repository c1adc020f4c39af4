"""`capture.json`: what a captured bundle was asked, and how complete each answer was.

Samples, lines, changes, edges, spans and state stay in the bundle's other files, where people can read and scrub them.
"""

from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files import limits
from ops_rca_connectors.files.samples import SeriesKey
from ops_rca_connectors.files.text import read_json
from ops_rca_connectors.reading import Reading, Record

SIDECAR = "capture.json"
VERSION = 1  # of the bundle and of this file


class SeriesNote(Record):
    """What metrics.csv has no column for."""

    entity: str
    metric: str
    labels: dict[str, str]
    type: Literal["counter", "gauge", "rate"] | None = None
    native: str = ""
    link: str | None = None

    @property
    def key(self) -> SeriesKey:
        return SeriesKey.of(self.entity, self.metric, self.labels)


class RecordedReading(Record):
    """A reading without what the bundle's other files hold, and which of the files' samples and lines it had."""

    reading: Reading
    series: tuple[tuple[int, int], ...] = ()  # places in `Sidecar.series` and in `Sidecar.grids`
    lines: tuple[tuple[str, int, int], ...] = ()  # entity, microseconds, place among its lines of that moment
    traces: tuple[tuple[str, bool, str | None], ...] = ()  # id, whether it was picked, link


class Sidecar(Record):
    version: int = VERSION
    series: tuple[SeriesNote, ...] = ()
    grids: tuple[tuple[int, ...], ...] = ()  # sample times in microseconds, which most series share
    answers: tuple[RecordedReading, ...] = ()


def check_version(version: object, path: Path) -> None:
    if isinstance(version, bool) or not isinstance(version, int | float) or not version >= 1:
        raise InputError(f"{path}: `version` must be a whole number, such as {VERSION}")
    if version > VERSION:
        raise InputError(f"{path}: is of version {version}, and this ops-rca reads up to {VERSION}. Upgrade ops-rca.")


def read_sidecar(path: Path) -> Sidecar:
    document = read_json(path, limits.DOCUMENT_BYTES)
    check_version(document.get("version") if isinstance(document, dict) else None, path)
    try:
        sidecar = Sidecar.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    for answer in sidecar.answers:
        if not all(0 <= note < len(sidecar.series) and 0 <= grid < len(sidecar.grids) for note, grid in answer.series):
            raise InputError(f"{path}: an answer refers to a series that is not listed")
    return sidecar
