"""What a live source says of itself, for `init` and `doctor`."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from ops_rca_connectors.query import Window

Name = tuple[str, str, str]  # an entity, a label or field, and its value


class Facts(NamedTuple):
    said: dict[str, str]  # the server, and what was discovered
    log_lag: float | None = None  # seconds
    names: Sequence[Name] = ()


@runtime_checkable
class Described(Protocol):
    def facts(self, window: Window) -> Facts: ...
