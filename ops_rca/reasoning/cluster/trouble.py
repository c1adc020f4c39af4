"""What is wrong with one object, before it is known whether that matters."""

from dataclasses import dataclass
from typing import Literal

from ops_rca.model.message import Message
from ops_rca.reasoning.account import Question
from ops_rca_connectors.cluster.model import Event, Service, Workload

# outage: nothing serves. rollout: the old pods do. flapping: it serves between restarts. job: nobody waits on it.
Extent = Literal["outage", "rollout", "partial", "flapping", "job"]
# unsure: healthy clusters have such things too. hint: so often that only somebody's harm makes it a candidate.
Certainty = Literal["sure", "unsure", "hint"]


@dataclass(frozen=True, eq=False)
class Cause:
    mechanism: str | None
    gist: Message
    mend: Message
    events: tuple[Event, ...] = ()  # that show it, the most informative first
    quote: str = ""  # what the object's own status says
    words: tuple[str, ...] = ()  # one of which a change that made it would hold
    is_passive: bool = False  # the failure of something that it uses would look the same
    doubt: Question | None = None
    node: str = ""  # that is to blame, and not the workload
    look: str = ""  # a command that says more than the object's description


@dataclass(frozen=True, eq=False)
class Trouble:
    entity: str
    namespace: str
    cause: Cause
    state: Message  # what a spec or a status shows
    look: str
    verify: Message
    extent: Extent
    since: float | None
    certainty: Certainty = "sure"
    workload: Workload | None = None
    service: Service | None = None
    victims: tuple["Trouble", ...] = ()  # of a node or a quota
    only_for: frozenset[str] = frozenset()  # the callers that it harms, if not all
    is_latent: bool = False  # every pod may be ready, and calls fail all the same
