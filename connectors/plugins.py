"""Third-party sources, found by entry point."""

from collections.abc import Iterable, Mapping
from importlib.metadata import entry_points
from typing import Any, get_args

from ops_rca_connectors.base import Connector
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.query import SourceKind

GROUP = "ops_rca.connectors"


def open_plugin(name: str, options: Mapping[str, Any]) -> list[Connector]:
    """Call the plug-in's factory with its table of settings. Installing a plug-in runs nothing; naming it does."""
    installed = entry_points(group=GROUP)
    if name not in installed.names:
        others = ", ".join(sorted(installed.names)) or "none"
        raise InputError(f"plugins.{name}: no installed package offers this connector (installed: {others})")
    try:
        made = installed[name].load()(dict(options))
        connectors = list(made) if isinstance(made, Iterable) else [made]
    except InputError as error:
        raise InputError(f"plugins.{name}: {error}") from None
    except Exception as error:  # noqa: BLE001 - somebody else's code
        cause = f"{type(error).__name__}: {error}"
        for value in options.values():
            if isinstance(value, str) and len(value) >= 6:  # any of them may be a secret
                cause = cause.replace(value, "...")
        raise InputError(f"plugins.{name}: the plug-in did not start: {cause[:300]}") from None
    if not all(isinstance(each, Connector) and each.kind in get_args(SourceKind) for each in connectors):
        raise InputError(f"plugins.{name}: the plug-in must return connectors, each with a name, a kind and read()")
    return connectors
