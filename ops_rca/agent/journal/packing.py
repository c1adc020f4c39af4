"""Readings on disk: a zip of `readings.json`, in which each array is [offset, length] into `floats.f64`."""

import json
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ops_rca_connectors.reading import Reading

ARRAYS = {"series": ("times", "values"), "counts": ("counts",)}
FLOAT = np.dtype("<f8")
COMPRESS_BELOW = 2_000_000  # bytes; beyond this, deflating noisy floats costs more time than the space is worth


def pack(readings: Sequence[Reading], file: IO[bytes]) -> None:
    floats = _Floats()
    records = []
    for reading in readings:
        record = reading.model_dump(exclude={part: {"__all__": set(names)} for part, names in ARRAYS.items()})
        for part, names in ARRAYS.items():
            for item, dumped in zip(getattr(reading, part), record[part], strict=True):
                dumped.update((name, floats.place(getattr(item, name))) for name in names)
        records.append(record)
    small = floats.length * FLOAT.itemsize < COMPRESS_BELOW
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED if small else zipfile.ZIP_STORED, compresslevel=1) as archive:
        archive.writestr("readings.json", json.dumps(records, check_circular=False), zipfile.ZIP_DEFLATED)
        with archive.open("floats.f64", "w", force_zip64=not small) as member:
            for array in floats.arrays:
                member.write(array.tobytes())


def unpack(path: Path) -> list[Reading]:
    with zipfile.ZipFile(path) as archive:
        records: list[dict[str, Any]] = json.loads(archive.read("readings.json"))
        floats = np.frombuffer(bytearray(archive.read("floats.f64")), dtype=FLOAT)
    for record in records:
        for part, names in ARRAYS.items():
            for item in record[part]:
                for name in names:
                    offset, length = item[name]
                    item[name] = floats[offset : offset + length]
    return [Reading.model_validate(record) for record in records]


class _Floats:
    """Stores equal arrays once, since most series share their times."""

    def __init__(self) -> None:
        self.arrays: list[NDArray[np.float64]] = []
        self.length = 0
        self._placed: dict[int, tuple[int, NDArray[np.float64]]] = {}

    def place(self, values: NDArray[np.float64]) -> tuple[int, int]:
        array = np.asarray(values, dtype=FLOAT)
        data = array.tobytes()
        offset, known = self._placed.get(hash(data), (0, None))
        if known is None or known.tobytes() != data:
            offset = self.length
            self._placed[hash(data)] = offset, array
            self.arrays.append(array)
            self.length += len(array)
        return offset, len(array)
