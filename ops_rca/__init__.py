"""Root-cause diagnosis: a checked evidence chain, or what to measure next."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from connectors.errors import InputError
    from ops_rca.api.diagnosis import diagnose
    from ops_rca.model.report import Report

__all__ = ["InputError", "Report", "diagnose"]
_HOMES = {"InputError": "connectors.errors", "Report": "ops_rca.model.report", "diagnose": "ops_rca.api.diagnosis"}


def __getattr__(name: str) -> Any:
    # Lazy, so that `--help` and the pytest plugin do not pay for LangGraph and polars.
    if name in _HOMES:
        return getattr(importlib.import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'ops_rca' has no attribute {name!r}")
