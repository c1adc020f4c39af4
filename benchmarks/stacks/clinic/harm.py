"""Judge from the load generator's own record whether a window hurt users."""

from dataclasses import dataclass
from typing import Any

from journal import Journal

SLOW_SECONDS = 0.4
SLOW_READ_SECONDS = 0.15
LATE_SECONDS = 15


@dataclass(frozen=True)
class Harm:
    """Shares of requests that failed or were slow, and of confirmations that were late."""

    failed: float
    slow: float
    late: float

    @property
    def hurts(self) -> bool:
        return self.failed >= 0.04 or self.slow >= 0.1 or self.late >= 0.5

    @property
    def clean(self) -> bool:
        return self.failed <= 0.005 and self.slow <= 0.02 and self.late == 0

    def __str__(self) -> str:
        return f"failed {self.failed:4.0%} slow {self.slow:4.0%} late {self.late:4.0%}"


def is_slow(request: dict[str, Any]) -> bool:
    return request["seconds"] > (SLOW_SECONDS if request["route"] == "book" else SLOW_READ_SECONDS)


def measure(journal: Journal, since: float, until: float, waits: list[int]) -> Harm:
    requests = journal.read("requests", since, until)
    return Harm(
        failed=sum(request["status"] >= 500 for request in requests) / len(requests),
        slow=sum(map(is_slow, requests)) / len(requests),
        late=sum(wait > LATE_SECONDS for wait in waits) / max(1, len(waits)),
    )
