"""Which alerts are one incident. A needless split costs a diagnosis, but a wrong merge hides a fault."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any, NamedTuple

from ops_rca.server.database import key_of

LONGEST_INCIDENT_SECONDS = 4 * 3600
_PLACE_LABELS = ("cluster", "env", "environment")


class Member(NamedTuple):
    alert: Any  # a row of the alerts table
    entity: str | None


@dataclass
class Group:
    """The alerts of one incident."""

    run_id: str
    is_new: bool = False
    added: list[Member] = field(default_factory=list)
    announced: set[str | None] = field(default_factory=set)  # the entities of its earlier alerts
    first: float = inf
    place: dict[str, str] = field(default_factory=dict)
    alerts_on: dict[str | None, list[Any]] = field(default_factory=lambda: defaultdict(list))

    def include(self, member: Member) -> None:
        alert = member.alert
        self.first = min(self.first, alert.starts_at)
        self.place |= {name: alert.labels[name] for name in _PLACE_LABELS if name in alert.labels}
        self.alerts_on[member.entity].append(alert)

    def fits(self, member: Member, connected: Collection[str], join_seconds: float) -> bool:
        """One and the same alert of the group must be both connected to the new one and in its time."""
        alert = member.alert
        if alert.starts_at - self.first > LONGEST_INCIDENT_SECONDS:
            return False
        if any(alert.labels.get(name, value) != value for name, value in self.place.items()):
            return False
        if member.entity is None:  # the same rule would only start the same search of the whole system again
            name = alert.labels.get("alertname")
            near = [other for other in self.alerts_on.get(None, ()) if other.labels.get("alertname") == name]
        else:
            near = [other for entity in connected for other in self.alerts_on.get(entity, ())]
        return any(_same_episode(alert, other, join_seconds) for other in near)


def sort_into(
    groups: list[Group],
    waiting: Sequence[Member],
    connected: Callable[[str | None], Collection[str]],
    join_seconds: float,
    room: int,
) -> list[Member]:
    """Add the alerts to `groups`, opening at most `room` new ones. Returns those that found no place."""
    while waiting:
        left = []
        for member in waiting:
            if group := next((one for one in groups if one.fits(member, connected(member.entity), join_seconds)), None):
                group.include(member)
                group.added.append(member)
            else:
                left.append(member)
        # Each alert that joins widens its incident, so a new one opens only when none has joined.
        if len(left) == len(waiting):
            if room <= 0:
                return left
            room -= 1
            groups.append(group_of(left.pop(0)))
        waiting = left
    return []


def group_of(member: Member) -> Group:
    group = Group(key_of("alert", member.alert.key), is_new=True, added=[member])
    group.include(member)
    return group


def _same_episode(one: Any, other: Any, join_seconds: float) -> bool:
    """They fired at the same time. Their starts must be close too, or a chronic alert would take in every new one."""
    overlap = one.starts_at <= (other.ends_at or inf) and other.starts_at <= (one.ends_at or inf)
    return bool(overlap and abs(one.starts_at - other.starts_at) <= join_seconds)
