"""A pod's life in story time, as the stand-in kubelet remembers it."""

from dataclasses import dataclass, field

from ops_rca_scenarios.labs.cluster.control_plane import Object
from ops_rca_scenarios.labs.cluster.fate import PULL_SECONDS, Memory, Outcome
from ops_rca_scenarios.labs.cluster.programs import Episode


@dataclass
class Life:
    pod: Object
    ip: str
    born: float
    memory: Memory = field(default_factory=Memory)
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    since: dict[str, float] = field(default_factory=dict)  # when each container came to its present state
    episode: Episode | None = None
    ended: float | None = None  # when it was deleted or evicted, or its node fell silent

    @property
    def started(self) -> float:
        return self.born + PULL_SECONDS

    @property
    def restarts_containers(self) -> bool:
        return bool(self.pod["spec"].get("restartPolicy", "Always") != "Never")

    def containers(self) -> list[tuple[str, Object]]:
        return [(key, item) for key in ("initContainers", "containers") for item in self.pod["spec"].get(key, ())]


@dataclass(frozen=True)
class Loop:
    """Where a container that keeps ending has got to."""

    restarts: int
    began: float  # its last whole run
    finished: float
    delay: int
    running_since: float | None


def crash_loop(since: float, seconds: int, now: float) -> Loop:
    """The first restart is at once. Then the delay doubles from 10 seconds to 5 minutes."""
    began, restarts, delay = since, 0, 0
    while (following := began + seconds + delay) <= now:
        if following + seconds > now:
            return Loop(restarts + 1, began, began + seconds, delay, following)
        began, restarts, delay = following, restarts + 1, min(delay * 2 or 10, 300)
    return Loop(restarts, began, began + seconds, delay, None)
