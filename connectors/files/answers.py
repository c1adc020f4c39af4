"""What the connectors of all four kinds of file share."""

import shlex
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from ops_rca_connectors.query import Query, SourceKind, Window
from ops_rca_connectors.reading import Completeness, Gap, Reading


@dataclass(frozen=True)
class Origin:
    """The files behind a connector, by name alone, and what could not be read of them."""

    files: tuple[str, ...]
    losses: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return (
            ", ".join(self.files) if len(self.files) <= 3 else f"{self.files[0]} and {len(self.files) - 1} more files"
        )


def status_of(gaps: Sequence[Gap], has_data: bool, entities: Iterable[str] = ()) -> Completeness:
    if not gaps:
        return "complete" if has_data else "empty"
    blind = {gap.entity for gap in gaps if gap.status == "blind" and not gap.window}
    asked = set(entities)
    if not has_data and (None in blind or (asked and asked <= blind)):
        return "blind"
    return "truncated" if all(gap.status == "truncated" for gap in gaps) else "partial"


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")


def grep(files: Iterable[str], words: Iterable[str]) -> str:
    """A shell line that prints the lines which hold all the words."""
    names = " ".join(shlex.quote(f"./{name}" if name.startswith("-") else name) for name in files)
    tests = [f"-Fi{'w' if word.isascii() else ''} {'-e ' * word.startswith('-')}{shlex.quote(word)}" for word in words]
    if not tests:
        return f"gzip -cdf {names}"
    return " | grep ".join([f"zgrep {tests[0]} {names}", *tests[1:]])


class FileConnector:
    kind: SourceKind
    span: Window | None = None
    local = True

    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self.name = origin.name
        self.losses = [Gap(status="partial", reason=loss, source=self.name) for loss in origin.losses]

    def read(self, query: Query) -> Reading:
        return Reading.lacking(query, self.name, "failed", f"a {self.kind} file cannot answer a {query.kind} query")

    def _answer(self, query: Query, has_data: bool, gaps: Iterable[Gap] = (), **data: Any) -> Reading:
        found = [*gaps, *self.losses]
        status = status_of(found, has_data, getattr(query, "entities", ()))
        return Reading(query=query, source=self.name, status=status, gaps=tuple(found), span=self.span, **data)

    def _unseen(self, window: Window, entities: Iterable[str] = (), known: Container[str] = ()) -> list[Gap]:
        """Gaps for what the file says nothing about: a window outside it, or entities that it never names."""
        if not self.span:
            return [Gap(status="blind", reason=f"{self.name} holds no {self.kind}", source=self.name)]
        if window.end < self.span.start or window.start > self.span.end:
            reason = f"{self.name} covers only {iso(self.span.start)} to {iso(self.span.end)}"
            return [Gap(status="blind", reason=reason, source=self.name)]
        return [
            Gap(status="blind", reason=f"{self.name} has no {self.kind} of {entity}", source=self.name, entity=entity)
            for entity in dict.fromkeys(entities)
            if entity not in known
        ]

    def _over(self, found: int, limit: int, what: str, entity: str | None = None) -> list[Gap]:
        if found <= limit:
            return []
        reason = f"only {limit:,} of {found:,} {what} were read"
        return [Gap(status="truncated", reason=reason, source=self.name, entity=entity)]


@dataclass(frozen=True)
class Missing:
    """Stands for a file that a bundle does not have."""

    name: str
    kind: SourceKind
    local = True

    def read(self, query: Query) -> Reading:
        return Reading.lacking(query, self.name, "blind", f"the bundle has no {self.name}")
