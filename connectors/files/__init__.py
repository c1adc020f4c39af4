"""Files as sources: incident bundles, and exports as people have them."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ops_rca_connectors.files.bundle import Bundle, open_bundle
    from ops_rca_connectors.files.changes import open_changes
    from ops_rca_connectors.files.exports import open_exports
    from ops_rca_connectors.files.logs import open_logs
    from ops_rca_connectors.files.metrics import open_metrics
    from ops_rca_connectors.files.options import ReadOptions
    from ops_rca_connectors.files.topology import open_topology
    from ops_rca_connectors.files.writer import write_bundle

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

_HOMES = {
    "Bundle": "bundle",
    "ReadOptions": "options",
    "open_bundle": "bundle",
    "open_changes": "changes",
    "open_exports": "exports",
    "write_bundle": "writer",
    "open_logs": "logs",
    "open_metrics": "metrics",
    "open_topology": "topology",
}


def __getattr__(name: str) -> Any:
    # Lazy, so that reading a configuration file does not import polars.
    if name in _HOMES:
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(name)
