"""Go through the strings of a JSON value, each with the name that says most about it."""

from collections.abc import Callable, Mapping
from typing import Any

from ops_rca_connectors.secrecy import Secrecy, secrecy


def rewritten(value: Any, new: Callable[[str, str], str | None], name: str = "") -> Any:
    """A copy, with each string for which `new(name, string)` has another replaced."""
    if isinstance(value, str) or (type(value) is int and secrecy(name) == Secrecy.PASSWORD):
        return new(name, str(value)) or value
    if isinstance(value, list | tuple):
        flags = [one if isinstance(one, str) and one.startswith("--") and "=" not in one else "" for one in value]
        names = [before if before and not flag else name for before, flag in zip(["", *flags], flags, strict=False)]
        return [rewritten(item, new, its_name) for item, its_name in zip(value, names, strict=True)]
    if not isinstance(value, Mapping):
        return value
    result = {}
    for key, item in value.items():
        if key in ("data", "stringData") and value.get("kind") == "Secret" and isinstance(item, Mapping):
            result[key] = {inner: rewritten(text, new, "password") for inner, text in item.items()}
        else:
            its_name = value.get("name", value.get("key", key)) if key == "value" else key
            result[key] = rewritten(item, new, str(its_name))
    return result
