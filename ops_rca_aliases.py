"""The two names of the folders `connectors` and `scenarios`.

Many projects have packages so named. Ours are therefore `ops_rca_connectors` and `ops_rca_scenarios`, which is all that
ops-rca itself imports. The short names are aliases, for programs in which nothing else has them.
"""

import importlib
import sys
from collections.abc import Sequence
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

_PREFIX = "ops_rca_"


def load_folder(name: str) -> None:
    """Import a checkout's folder under its long name. A wheel installs the folder under that name instead."""
    _load(spec_from_file_location(name, Path(__file__).with_name(name.removeprefix(_PREFIX)) / "__init__.py"))


def stand_in(name: str) -> None:
    """Finish an import of a short name that reached us: with anyone else's package if there is one, else with ours."""
    if theirs := _someone_elses(name):
        _load(theirs)
    else:
        sys.modules[name] = importlib.import_module(_PREFIX + name)
        sys.meta_path.insert(0, _Submodules(name))


def _load(spec: ModuleSpec | None) -> None:
    assert spec is not None
    module = sys.modules[spec.name] = module_from_spec(spec)
    if spec.loader:
        spec.loader.exec_module(module)


def _someone_elses(name: str) -> ModuleSpec | None:
    """Python found ours first if theirs comes later on the path, has no `__init__.py`, or has a finder of its own."""
    found = PathFinder.find_spec(name, [entry for entry in sys.path if not _holds_ours(Path(entry), name)])
    if found and (found.origin or any(any(Path(at).rglob("*.py")) for at in found.submodule_search_locations or [])):
        return found
    others = (finder for finder in sys.meta_path[sys.meta_path.index(PathFinder) + 1 :])
    return next(filter(None, (finder.find_spec(name, None) for finder in others)), None)


def _holds_ours(folder: Path, name: str) -> bool:
    files = (folder / f"{name}.py", folder / name / "__init__.py")
    return any(file.is_file() and __name__.encode() in file.read_bytes() for file in files)


class _Submodules(Loader):
    """Makes `connectors.query` the module `ops_rca_connectors.query`, and not a copy with classes of its own."""

    def __init__(self, package: str) -> None:
        self._package, self._ours = package, sys.modules[package]

    def find_spec(self, name: str, path: Sequence[str] | None, _: ModuleType | None = None, /) -> ModuleSpec | None:
        aliased = name.startswith(f"{self._package}.") and sys.modules.get(self._package) is self._ours
        return ModuleSpec(name, self) if aliased and find_spec(_PREFIX + name) else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(_PREFIX + module.__name__)
