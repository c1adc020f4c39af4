"""Everything that a seed decides."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from ops_rca_scenarios.labs.carrier import decoys, layout
from ops_rca_scenarios.labs.carrier.configs import Habits
from ops_rca_scenarios.labs.carrier.faults import KINDS, Fault
from ops_rca_scenarios.labs.carrier.layout import BRU, GATEWAYS, HAM, LIS, ROUTERS, VIE, ZRH, Site
from ops_rca_scenarios.labs.carrier.steps import Cut, Event

BASELINE = 100
HEALTHY = ("healthy", "healthy_config_change", "healthy_rerouted")
HEALTHY_EVERY = 7
# Titles do not depend on the fault, so they cannot give it away.
TITLES = (
    "{host} has trouble reaching {other}",
    "Users at {host} say the connection to {other} is bad",
    "Requests from {host} to {other} are timing out",
    "Customer ticket: network problems at {host}",
    "Is something wrong between {host} and {other}?",
)


@dataclass(frozen=True)
class Plan:
    seed: int
    kind: str
    variant: str | None
    fault: Fault | None
    guilty_change: str | None
    events: tuple[Event, ...]
    habits: Habits
    complainer: Site
    other: Site
    title: str
    noticed_after: float
    # A customer's router that gives us no telemetry and no state.
    hidden: str | None
    targets_by_name: bool


def _turn(seed: int) -> tuple[str, str | None]:
    """Every seventh seed is healthy. The others go round the kinds, and each round takes the next variant."""
    healthy_before, place = divmod(seed, HEALTHY_EVERY)
    if place == HEALTHY_EVERY - 1:
        return HEALTHY[healthy_before % len(HEALTHY)], None
    lap, index = divmod(seed - healthy_before, len(KINDS))
    kind = list(KINDS)[index]
    variants = KINDS[kind][1]
    return kind, variants[lap % len(variants)]


def fault_of(seed: int) -> str:
    """The `fault` that the seed's truth will have."""
    return f"carrier/{_turn(seed)[0]}"


def plan_of(seed: int) -> Plan:
    rng = Random(f"carrier {seed}")
    kind, variant = _turn(seed)
    fault = KINDS[kind][0](rng, variant) if variant else None
    culprits = fault.culprits if fault else ()
    complainer, other = rng.sample(fault.sites if fault else layout.SITES, 2)
    hidden = _hidden(rng, kind, culprits)
    seen = [router for router in ROUTERS if router != hidden]
    guilty = None
    if fault and fault.summary and hidden not in culprits and rng.random() < 0.55:
        guilty = _ticket(rng, fault.summary)
    events = [Event(0, fault.step, guilty)] if fault else []
    if kind == "healthy_rerouted":
        protected = [(LIS, BRU), (LIS, ZRH), (VIE, BRU), (VIE, ZRH), (HAM, BRU)]
        events.append(Event(0, Cut(layout.between(*rng.choice(protected)))))
    if kind != "healthy":
        events += _decoy_changes(rng, kind, seen, culprits)
        # Hamburg's backup is not idle once it has taken over, and must stay dark when Hamburg does.
        flappable = layout.IDLE[:1] if kind == "healthy_rerouted" or HAM in culprits else layout.IDLE
        events += decoys.noise(rng, flappable, BASELINE)
    habits = Habits(
        seed,
        # This setting decides whether a wrong MTU breaks the adjacency, or only the large packets.
        mtu_ignore=kind == "mtu_blackhole" or (kind != "ospf_stuck" and rng.random() < 0.4),
        mute_unreachables=kind == "mtu_blackhole" or rng.random() < 0.4,
        waiting_edge=rng.choice(layout.CUSTOMERS).edge if rng.random() < 0.3 else None,
    )
    return Plan(
        seed=seed,
        kind=kind,
        variant=variant,
        fault=fault,
        guilty_change=guilty,
        events=tuple(sorted(events, key=lambda event: event.at)),
        habits=habits,
        complainer=complainer,
        other=other,
        title=rng.choice(TITLES).format(host=complainer.host, other=other.host),
        noticed_after=rng.uniform(25, 40),
        hidden=hidden,
        targets_by_name=rng.random() < 0.5,
    )


def _ticket(rng: Random, summary: str) -> str:
    return f"CHG{rng.randrange(10**4, 10**5)} {summary}"


def _hidden(rng: Random, kind: str, culprits: Sequence[str]) -> str | None:
    # A culprit may be hidden only where its neighbour's telemetry is enough to convict it.
    provable = kind in ("bgp_shutdown", "max_prefix") or len(culprits) == 2
    choices = [gateway for gateway in GATEWAYS if provable or gateway not in culprits]
    return rng.choice(choices) if rng.random() < 0.35 else None


def _decoy_changes(rng: Random, kind: str, seen: Sequence[str], culprits: Sequence[str]) -> list[Event]:
    times = [rng.uniform(-70, -3), rng.uniform(-15, -3), rng.uniform(3, 20)]
    times = [at for at in times if rng.random() < 0.45] + ([0] if kind == "healthy_config_change" else [])
    events = []
    # One change a router, so that none repeats another and leaves an empty diff.
    for at, router in zip(times, rng.sample(seen, len(times)), strict=True):
        if at > 0 and router in culprits and kind in ("daemon_down", "router_down"):
            continue
        summary, step = rng.choice(decoys.harmless_changes(rng, router))
        events.append(Event(at, step, _ticket(rng, summary)))
    return events
