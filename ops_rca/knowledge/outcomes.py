"""Read from a series' labels whether it counts what failed."""

import re
from collections.abc import Mapping
from functools import lru_cache

OUTCOME_LABEL = re.compile(r"status|code|outcome|result|exception|error|classification|response_flags|^success$")
_TELLS = re.compile(r"(?:code|status|class|result|outcome|state|level|classification|kind)$")
_FAILED = re.compile(r"(?<!no)(?<!no_)err|fail|timeout|reject")
_HTTP_FAILED = re.compile(r"5[\dx]{2}|429")
_HTTP_REFUSED = re.compile(r"4(?:[\dxX]{2})?")
# The codes that blame the server, by number and by name. Zero is success.
_GRPC_FAILED = re.compile(
    r"2|4|8|1[2-5]|unknown|deadline_?exceeded|resource_?exhausted|unimplemented|internal|unavailable|data_?loss"
)
_NO_ERROR = ("", "none", "false", "0", "null", "nil", "ok", "success", "no_error")


def has_failed(name: str, labels: Mapping[str, str], is_outgoing: bool = False) -> bool:
    """`name` is in lower-case words, and the labels in lower case with `_` for dots."""
    is_rpc = "rpc" in name or any("rpc" in key for key in labels)
    protocol = "rpc" if is_rpc else "http" if "request" in name or "response" in name or "http" in name else ""
    return any(_says_failed(key, value, protocol, is_outgoing) for key, value in labels.items())


def is_refusal(labels: Mapping[str, str]) -> bool:
    """Whether it counts requests that were answered 4xx."""
    return any(_TELLS.search(key.lower()) and _HTTP_REFUSED.fullmatch(value) for key, value in labels.items())


@lru_cache(maxsize=20_000)
def _says_failed(key: str, value: str, protocol: str, is_outgoing: bool) -> bool:
    if key in ("error", "error_type", "failed"):
        return value not in _NO_ERROR
    if key == "success":
        return value == "false"
    if key == "rcode":
        return value in ("servfail", "refused")
    if not _TELLS.search(key):
        return False
    if value == "client_error":  # a 4xx is no failure of the server that sends it
        return is_outgoing
    if _FAILED.search(value):
        return True
    if key.endswith("class"):
        return value in ("5", "5xx")
    if not key.endswith(("code", "status")):
        return False
    is_http = "http" in key or key == "response_code" or (protocol == "http" and "exit" not in key)
    if protocol == "rpc" and not is_http and _GRPC_FAILED.fullmatch(value):
        return True
    # In HTTP, status 0 stands for no answer at all.
    is_named = value in ("unavailable", "internal") or value.startswith("deadline")
    return bool(_HTTP_FAILED.fullmatch(value)) or is_named or (value == "0" and is_http)
