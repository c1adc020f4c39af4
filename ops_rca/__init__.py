"""Root-cause diagnosis: a checked evidence chain, or what to measure next."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ops_rca.api.diagnosis import diagnose
    from ops_rca.api.traces import trace
    from ops_rca.model.report import Report
    from ops_rca.runs.checkpoints import LangGraphRerun
    from ops_rca_connectors.errors import InputError

__all__ = ["InputError", "LangGraphRerun", "Report", "diagnose", "trace"]
_HOMES = {
    "InputError": "ops_rca_connectors.errors",
    "LangGraphRerun": "ops_rca.runs.checkpoints",
    "Report": "ops_rca.model.report",
    "diagnose": "ops_rca.api.diagnosis",
    "trace": "ops_rca.api.traces",
}


def __getattr__(name: str) -> Any:
    # Lazy, so that `--help` and the pytest plugin do not pay for LangGraph and polars.
    if name in _HOMES:
        return getattr(importlib.import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'ops_rca' has no attribute {name!r}")
