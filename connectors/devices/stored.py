"""`devices.json`: the model as a captured bundle keeps it. The configurations themselves hold secrets and stay out."""

import json
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from ops_rca_connectors.devices.model import Device
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files import limits
from ops_rca_connectors.files.text import read_json

NAME = "devices.json"
VERSION = 1


def write_devices(devices: Sequence[Device], folder: Path) -> None:
    stored = {
        "version": VERSION,
        "devices": [device.model_dump(mode="json", exclude_defaults=True) for device in devices],
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / NAME).write_text(json.dumps(stored, ensure_ascii=False) + "\n", encoding="utf-8")


def stored_file(folder: Path) -> Path | None:
    return next((path for path in (folder / NAME, folder / f"{NAME}.gz") if path.is_file()), None)


def read_devices(path: Path) -> list[Device]:
    stored = read_json(path, limits.DOCUMENT_BYTES)
    if not isinstance(stored, dict) or "version" not in stored or not isinstance(stored.get("devices"), list):
        raise InputError(f"{path}: is not what `ops-rca capture` writes: expected `version` and a list of `devices`")
    if stored["version"] != VERSION:
        raise InputError(f"{path}: is not of version {VERSION}, the one that this release reads; upgrade ops-rca")
    devices = []
    for number, device in enumerate(stored["devices"], 1):
        try:
            devices.append(Device.model_validate(device))
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "its entry"
            raise InputError(f"{path}: device {number}, {place}: {first['msg']}") from None
    return devices
