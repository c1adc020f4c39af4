"""Files as sources: incident bundles, and exports as people have them."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ops_rca_connectors.capture.writer import write_bundle
    from ops_rca_connectors.files.bundle import Bundle, open_bundle
    from ops_rca_connectors.files.changes import open_changes
    from ops_rca_connectors.files.exports import open_exports
    from ops_rca_connectors.files.logs import open_logs
    from ops_rca_connectors.files.metrics import open_metrics
    from ops_rca_connectors.files.options import ReadOptions
    from ops_rca_connectors.files.topology import open_topology

__all__ = [
    "Bundle",
    "ReadOptions",
    "open_bundle",
    "open_changes",
    "open_exports",
    "open_logs",
    "open_metrics",
    "open_topology",
    "write_bundle",
]

_HOMES = {"Bundle": ".bundle", "ReadOptions": ".options", "write_bundle": "..capture.writer"}
_HOMES |= {name: f".{name.removeprefix('open_')}" for name in __all__ if name.startswith("open_")}


def __getattr__(name: str) -> Any:
    # Lazy, so that reading a configuration file does not import polars.
    if name in _HOMES:
        return getattr(importlib.import_module(_HOMES[name], __name__), name)
    raise AttributeError(name)
