"""Who holds a lock, where the data says."""

import re
from collections import Counter
from collections.abc import Iterator

from ops_rca.model.report import Fact
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.ranking import Origin
from ops_rca.report.wording import say

_HOLDER = re.compile(r"(?i)(?:holding the lock|blocked by (?:process|session|thread)|blocking_(?:pid|thread))\W+(\d+)")
_WAITS = re.compile(r"(?i)waiting|wait queue|cancel")


def lock_holder(origin: Origin, case: Case) -> Iterator[Fact]:
    if not any(finding.has_role(("locks", "lock_timeouts")) for finding in origin.findings):
        return
    lines = sorted(
        (line for template in case.seen.templates.get(origin.entity, ()) for line in template.lines),
        key=lambda line: -line.timestamp,
    )
    recent = [line.message for line in lines if line.timestamp >= origin.site.onset.start]
    numbers = Counter(number for message in recent for number in _HOLDER.findall(message[:1000]))
    for number, _ in numbers.most_common(1):
        own = (line.message for line in lines if f"[{number}]" in line.message[:80])
        last = next((message for message in own if not _WAITS.search(message)), None)
        summary = say("fact.holder.last" if last else "fact.holder", number=number, line=last)
        yield Fact(entity=origin.entity, kind="state", summary=summary)
