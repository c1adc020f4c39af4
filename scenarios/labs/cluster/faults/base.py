"""What all faults share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ops_rca_scenarios.labs.cluster.control_plane import Object
from ops_rca_scenarios.labs.cluster.objects import stamp, template_of
from ops_rca_scenarios.labs.cluster.site import Site, Unit
from ops_rca_scenarios.labs.cluster.stage import Stage

Step = Callable[[Stage], None]


@dataclass
class Fault:
    unit: Unit  # where it first does harm
    strike: Step
    sign: str = ""  # text that the snapshot gains, where the cluster says anything
    quote: str = ""  # what a good report repeats, if the bundle holds it
    harm: str = "outage"  # or "rollout", while the old pods go on serving, or "job"
    culprits: list[str] = field(default_factory=list)  # the unit, unless given
    also: tuple[str, ...] = ()  # further mechanisms that are right
    kinds: tuple[str, ...] = ()  # without these it cannot be told
    after_toleration: Step | None = None


def pick(site: Site, suits: Callable[[Unit], object] = bool) -> Unit:
    """Among the workloads that users depend on."""
    return site.rng.choice([unit for unit in site.units.values() if site.fronts(unit) and suits(unit)])


def is_own(unit: Unit) -> bool:
    return unit.is_own


def is_stateless(unit: Unit) -> bool:
    return unit.is_own and not unit.part.disk


def delivery(site: Site, unit: Unit, *, stalls: bool | None = None) -> str:
    """Choose the update strategy, which decides whether a bad version takes the good one down. Gives the harm."""
    if unit.part.kind != "Deployment" or unit.part.disk:
        return "outage"
    if site.rng.random() < 0.25 if stalls is None else stalls:
        return "rollout"
    all_at_once = {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 0, "maxUnavailable": unit.part.replicas}}
    unit.workload["spec"]["strategy"] = site.rng.choice(({"type": "Recreate"}, all_at_once))
    return "outage"


def rollout(draft: Unit, first: Sequence[Object] = ()) -> Step:
    return lambda stage: stage.put(*first, draft.workload)


def restarted(site: Site, unit: Unit) -> Unit:
    """A draft as `kubectl rollout restart` leaves it."""
    draft = unit.draft()
    template_of(draft.workload)["metadata"]["annotations"] = {
        "kubectl.kubernetes.io/restartedAt": stamp(site.times.fault)
    }
    return draft


def misspelt(site: Site, name: str) -> str:
    swapped = name[:-2] + name[-1] + name[-2] if name[-2:].isalpha() else name
    return site.rng.choice(
        [wrong for wrong in (f"{name}-prod", f"{name}-new", swapped, name[:-1]) if wrong != name and wrong[-1] != "-"]
    )
