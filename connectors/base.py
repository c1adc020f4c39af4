"""The interface of a source."""

from typing import Protocol, runtime_checkable

from ops_rca_connectors.query import Query, SourceKind
from ops_rca_connectors.reading import Reading


@runtime_checkable
class Connector(Protocol):
    """One source of one kind. `read` is read-only, is called from several threads, and reports trouble as gaps."""

    @property
    def name(self) -> str: ...

    @property
    def kind(self) -> SourceKind: ...

    def read(self, query: Query) -> Reading: ...
