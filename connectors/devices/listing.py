"""Which files of `configs/` and `routes/` belong to which device."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ops_rca_connectors.errors import InputError

# Only these are taken off, since Oxidized names its files `pe1.example.net` or `192.0.2.1`.
_SUFFIXES = re.compile(r"(?i)(?:\.(?:conf|config|cfg|txt|text|log|out|raw|json|nft|ios|vrp|frr|routes|gz|bz2|xz))+$")
_IGNORED = re.compile(r"(?i)[.#].*|.*(?:~|\.bak|\.orig|\.swp|\.md)|readme(?:\.txt)?|thumbs\.db|desktop\.ini|__macosx")


@dataclass
class Listed:
    name: str
    configs: list[Path] = field(default_factory=list)
    tables: list[Path] = field(default_factory=list)


def list_devices(folder: Path, rename: Callable[[str], str]) -> list[Listed]:
    if not folder.is_dir():
        cause = (
            "is a file, where a folder with configs/ and routes/ is expected" if folder.exists() else "no such folder"
        )
        raise InputError(f"{folder}: {cause}")
    devices: dict[str, Listed] = {}
    for path in _files(folder, "configs"):
        name = rename(_SUFFIXES.sub("", path.name))
        devices.setdefault(name.casefold(), Listed(name)).configs.append(path)
    configured = set(devices)
    for path in _files(folder, "routes"):
        stem = _SUFFIXES.sub("", path.name)
        # Any other suffix is told by the configuration that goes by the rest of the name.
        names = [rename(stem), rename(Path(stem).stem)]
        name = next((name for name in names if name.casefold() in configured), names[0])
        devices.setdefault(name.casefold(), Listed(name)).tables.append(path)
    return sorted(devices.values(), key=lambda device: device.name)


def _files(folder: Path, part: str) -> list[Path]:
    """With those of folders inside, which Oxidized makes for its groups."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot be read: {error.strerror}")

    found = []
    for top in folder.glob("".join(f"[{letter}{letter.upper()}]" for letter in part)):
        for parent, folders, files in os.walk(top, onerror=refuse):
            folders[:] = [name for name in folders if not _IGNORED.fullmatch(name)]
            found += [Path(parent, name) for name in files if not _IGNORED.fullmatch(name)]
    return sorted(found)
