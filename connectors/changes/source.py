"""What the change sources share: one fetch per window, then filters, limits and completeness."""

import threading
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from ops_rca_connectors.changes.names import Names, Naming
from ops_rca_connectors.endpoint import Endpoint
from ops_rca_connectors.http import Http, SourceError
from ops_rca_connectors.query import Changes, Query, SourceKind, Window
from ops_rca_connectors.reading import Change, Completeness, Gap, Reading


@dataclass
class History:
    source: str
    native: str
    changes: list[Change] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    covered: set[str] | None = None  # the entities whose changes would show here; None if any might

    def lacks(
        self,
        status: Literal["partial", "truncated", "failed"],
        reason: str,
        start: float | None = None,
        end: float | None = None,
        entity: str | None = None,
    ) -> None:
        window = None if start is None or end is None else Window(start=start, end=end)
        if window is None or window.length > 0:
            self.gaps.append(Gap(status=status, reason=reason, source=self.source, entity=entity, window=window))


class ChangeSource(ABC):
    kind: SourceKind = "changes"

    def __init__(self, name: str, names: Names) -> None:
        self.name = name
        self._names = names
        self._lock = threading.Lock()
        self._fetched: dict[Window, History] = {}

    @abstractmethod
    def fetch(self, window: Window, naming: Naming) -> History:
        """Raises `SourceError` if nothing could be read."""

    def read(self, query: Query) -> Reading:
        if not isinstance(query, Changes):
            return Reading.lacking(query, self.name, "blind", f"{self.name} holds only changes")
        naming = self._names.during(query.window)
        try:
            with self._lock:
                if query.window not in self._fetched:
                    self._fetched[query.window] = self.fetch(query.window, naming)
        except SourceError as error:
            return Reading.lacking(query, self.name, "failed", str(error))
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            reason = f"the answer is not in the form of its API ({type(error).__name__}); check the URL"
            return Reading.lacking(query, self.name, "failed", reason)
        return self._answer(query, self._fetched[query.window], naming)

    def _answer(self, query: Changes, history: History, naming: Naming) -> Reading:
        window, wanted = query.window, set(query.entities)
        found = [
            change
            for change in sorted(history.changes, key=lambda change: change.timestamp)
            if window.start <= change.timestamp <= window.end and (not wanted or change.entity in wanted)
        ]
        gaps = [
            gap
            for gap in history.gaps
            if (not wanted or gap.entity is None or gap.entity in wanted)
            and (not gap.window or (gap.window.start < window.end and window.start < gap.window.end))
        ]
        if (over := len(found) - query.limit) > 0:
            lost = Window(start=window.start, end=found[over - 1].timestamp)
            reason = f"only the newest {query.limit} of {len(found)} changes were read"
            gaps.append(Gap(status="truncated", reason=reason, source=self.name, window=lost))
            found = found[over:]
        uncovered = [] if history.covered is None else sorted((wanted or set(naming.known)) - history.covered)
        reason = f"{self.name} holds no record of this entity"
        gaps += [Gap(status="blind", reason=reason, source=self.name, entity=entity) for entity in uncovered]
        status: Completeness = "complete" if found else "empty"
        if wanted and len(uncovered) == len(wanted):
            status = "blind"
        elif gaps:
            status = "truncated" if all(gap.status == "truncated" for gap in gaps) else "partial"
        return Reading(
            query=query, source=self.name, status=status, gaps=tuple(gaps), native=history.native, changes=tuple(found)
        )


class ServedChanges(ChangeSource):
    def __init__(self, name: str, endpoint: Endpoint, names: Names) -> None:
        super().__init__(name, names)
        self.http = Http(endpoint)

    def close(self) -> None:
        self.http.close()


def seconds_of(stamp: str) -> float:
    return datetime.fromisoformat(stamp).timestamp()


def iso(seconds: float) -> str:
    return f"{datetime.fromtimestamp(max(seconds, 0), UTC):%Y-%m-%dT%H:%M:%SZ}"
