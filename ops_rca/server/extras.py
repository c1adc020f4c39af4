"""One clear message when an optional part is not installed."""

from importlib.util import find_spec

from ops_rca_connectors.errors import InputError

_MODULES = {
    "server": ("fastapi", "uvicorn", "dbos", "alembic", "limits", "prometheus_client"),
    "slack": ("slack_bolt",),
    "feishu": ("lark_oapi",),
    "mcp": ("mcp",),
}


def require(extra: str) -> None:
    if not all(find_spec(module) for module in _MODULES[extra]):
        raise InputError(f"the {extra} extra is not installed: run pip install '.[{extra}]' in a clone of ops-rca")
