"""A request's way through the services."""

from typing import Literal

from ops_rca_connectors.query import Frozen


class Span(Frozen):
    id: str
    parent: str = ""  # empty for a root; it may name a span that the trace lacks
    entity: str
    name: str
    start: float
    duration: float  # seconds
    kind: Literal["server", "client", "internal", "producer", "consumer"] | None = None
    failed: bool = False
    peer: str = ""  # whom a client span calls: a service, or a host with its port
    replica: str = ""
    error: str = ""  # the status message, or the exception's type and message


class Trace(Frozen):
    """Every span that the source has of it, in the order of their starts."""

    id: str
    spans: tuple[Span, ...]
    is_picked: bool = False  # it was taken because it failed or was slow, so it says nothing of how many do
    link: str | None = None
