"""Settings for a process that is ours alone, and so never made on behalf of a program that imports ops-rca."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

# LangGraph needs one small module from each of these clients of hosted services, whose `__init__` imports hundreds.
# Putting that off changes the order of imports, so it is done only for releases that were tested.
DEFERRED = {"langsmith.types": ("langsmith", "0.18."), "langgraph_sdk": ("langgraph-sdk", "0.4.")}


@cache
def tune_process() -> None:
    # Imports make many objects and no garbage, so collecting less often, and not at exit, saves about a second.
    gc.set_threshold(1_000_000, 20, 100)
    atexit.register(gc.freeze)
    # Threads that read files need the interpreter only briefly, and should not wait long behind imports for it.
    sys.setswitchinterval(0.0002)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.meta_path.insert(0, _DeferringFinder())


class _DeferringFinder:
    def find_spec(self, name: str, path: Sequence[str] | None, _: ModuleType | None = None, /) -> ModuleSpec | None:
        if name not in DEFERRED or not _is_tested(*DEFERRED[name]):
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _DeferringLoader(name, spec.loader.path)
        return spec


class _DeferringLoader(SourceFileLoader):
    """Runs a package's `__init__` when a name is first asked of it. Importing a submodule would wake `LazyLoader`."""

    def exec_module(self, module: ModuleType) -> None:
        def load(name: str) -> Any:
            del vars(module)["__getattr__"]
            SourceFileLoader.exec_module(self, module)
            return getattr(module, name)

        vars(module)["__getattr__"] = load


def _is_tested(distribution: str, release: str) -> bool:
    from importlib import metadata

    return any(found.version.startswith(release) for found in metadata.distributions(name=distribution))
