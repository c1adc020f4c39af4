"""Who lives at a host and port."""

import re
from collections import defaultdict
from collections.abc import Iterable

_ADDRESS = re.compile(r"(?:([a-z][a-z0-9+]*)://(?:[^/@]*@)?)?(?:([\w.-]+)|\[([0-9a-fA-F:]+)\])(?::([0-9]+))?")
_ANY_INTERFACE = ("127.0.0.1", "localhost", "0.0.0.0", "::1", "::")
_USUAL_PORTS = {"http": "80", "https": "443"}


def split_address(text: str) -> tuple[str, str]:
    """The host and the port of `host:port` or of a URL. Either may be empty."""
    if not (found := _ADDRESS.match(text)):
        return "", ""
    return (found[2] or found[3]).casefold(), found[4] or _USUAL_PORTS.get(found[1], "")


def is_loopback(host: str) -> bool:
    return host in _ANY_INTERFACE or host.startswith("127.")


def is_numeric(host: str) -> bool:
    return host == "localhost" or bool(re.fullmatch(r"[0-9.]+|[0-9a-f]*:[0-9a-f]*:[0-9a-f:]*", host))


class Homes:
    """An address at which two entities live names neither."""

    def __init__(self, homes: Iterable[tuple[str, str, str]]) -> None:
        """Each home is an entity, a host and a port."""
        self._living: dict[tuple[str, str], set[str]] = defaultdict(set)
        for entity, host, port in homes:
            for key in ((host, port), ("", port), (host, "")):
                if any(key) and (key[1] or host not in _ANY_INTERFACE):
                    self._living[key].add(entity)

    def at(self, host: str, port: str = "", *, exactly: bool = False) -> str | None:
        """Unless `exactly`, a host on which just one entity lives names it, whatever the port."""
        # A port alone names a process only on one machine.
        keys = [(host, port), *[(host, "")] * (not exactly), *[("", port)] * is_loopback(host)]
        return next((next(iter(found)) for key in keys if len(found := self._living.get(key, ())) == 1), None)
