"""What a crashing workload logged before it exited. Most pods leave no termination message."""

import re
from collections.abc import Iterator

from ops_rca.model.finding import Stated
from ops_rca.model.message import said
from ops_rca.reasoning.account import stated
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.cluster.trouble import Trouble
from ops_rca_connectors import log_queries
from ops_rca_connectors.query import Window

_FATAL = re.compile(r"(?i)\b(?:fatal|panic|crit|emerg)")
_WRONG = re.compile(r"(?i)error|exception|denied|fail|refused|not (?:permitted|found)|no such|cannot|unable|invalid")
_BEFORE = 60  # seconds by which the first exit may come before anything in the cluster shows it


def last_words(trouble: Trouble, case: Case) -> Iterator[Stated]:
    """The gravest line since the trouble began, and of those the latest. It needs no baseline: the pod has none."""
    if trouble.cause.mechanism not in ("crash_loop", "job_failed"):
        return
    since = (trouble.since or 0) - _BEFORE
    templates = [one for one in case.seen.templates.get(trouble.entity, ()) if one.lines[0].timestamp >= since]

    def gravity(text: str) -> int:
        return 2 if _FATAL.search(text) else 1 if _WRONG.search(text) else 0

    # What it also said while it ran well is not what it dies of.
    ranked = [
        ((one.lines[-1].timestamp >= since, gravity(f"{line.level or ''} {line.message}"), line.timestamp), line, one)
        for one in templates
        for line in one.lines[:1]
    ]
    for _, line, template in sorted(ranked, key=lambda row: row[0])[-1:]:
        tally = case.seen.tallies.get(template.pattern)
        query, link = log_queries.listing(tally.count, case.scope.window) if tally else ("", None)
        query = query or trouble.cause.look or trouble.look
        message, when = (
            said("cluster.crash.logged", line=line.message),
            Window(start=line.timestamp, end=line.timestamp),
        )
        yield stated(
            "unavailable", trouble.entity, message, message, query, when, samples=(line.message,), read_from="logs"
        ).but(link=link)
