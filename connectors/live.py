"""What the connectors to live backends share."""

from collections.abc import Iterable
from typing import Any, Literal

from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files.answers import status_of
from ops_rca_connectors.http import SourceError
from ops_rca_connectors.query import Query, SourceKind, Window
from ops_rca_connectors.reading import Gap, Reading

# What goes wrong in code that reads JSON of another shape than the API promises.
MALFORMED = (KeyError, IndexError, TypeError, AttributeError, ValueError)


class NothingThere(SourceError):
    """The backend answers, but holds nothing that we can read."""


class LiveConnector:
    name: str
    kind: SourceKind

    def read(self, query: Query) -> Reading:
        try:
            reading = self._read(query)
        except (SourceError, InputError) as error:
            return Reading.lacking(
                query, self.name, "blind" if isinstance(error, NothingThere) else "failed", str(error)
            )
        except MALFORMED as error:
            reason = f"{self.name} sent an answer of an unexpected shape ({type(error).__name__}); is the URL right?"
            return Reading.lacking(query, self.name, "failed", reason)
        return reading or Reading.lacking(query, self.name, "failed", f"{self.name} cannot answer a {query.kind} query")

    def _read(self, query: Query) -> Reading | None:
        raise NotImplementedError

    def _gap(
        self,
        status: Literal["partial", "truncated", "blind", "failed"],
        reason: str,
        entity: str | None = None,
        window: Window | None = None,
    ) -> Gap:
        return Gap(status=status, reason=reason, source=self.name, entity=entity, window=window)

    def _over(self, found: int, limit: int, what: str, entity: str | None = None) -> list[Gap]:
        return (
            [self._gap("truncated", f"only {limit:,} of {found:,} {what} were read", entity)] if found > limit else []
        )

    def _answer(self, query: Query, has_data: bool, gaps: Iterable[Gap], **data: Any) -> Reading:
        distinct = tuple(dict.fromkeys(gaps))
        asked = set(getattr(query, "entities", ()))
        lost = {gap.entity for gap in distinct if gap.status in ("failed", "blind")}
        failed = not has_data and asked and asked <= lost and any(gap.status == "failed" for gap in distinct)
        status = "failed" if failed else status_of(distinct, has_data, asked)
        return Reading(query=query, source=self.name, status=status, gaps=distinct, **data)


def covers(outer: Window, inner: Window) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end
