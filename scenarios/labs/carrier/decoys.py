"""Changes and noise that harm nobody."""

from collections.abc import Sequence
from random import Random

from ops_rca_scenarios.labs.carrier import configs, layout
from ops_rca_scenarios.labs.carrier.steps import Chatter, Edit, Event, Filter, Flap, configure


def harmless_changes(rng: Random, router: str) -> list[tuple[str, Edit]]:
    """Summaries and edits, most of which look like one of the faults."""
    link, stranger = rng.choice(layout.links_of(router)), f"203.0.113.{rng.randrange(2, 250)}"
    label = f"description {configs.description(router, link)} circuit {rng.randrange(10**5, 10**6)}"
    changes: list[tuple[str, Edit]] = [
        ("Record the circuit number", configure(router, f"interface {link.near(router).name}", label)),
        ("Discard traffic to an attacked address", configure(router, f"ip route {stranger}/32 blackhole")),
        ("Block a scanner", Filter(router, "transit", f'ip saddr {stranger} counter drop comment "scanner"')),
        ("Tighten the transit filter", Filter(router, "transit", 'tcp dport 3389 counter drop comment "rdp"')),
        ("Rotate credentials", configure(router, f"enable password {rng.getrandbits(56):014x}")),
    ]
    if router in (site.edge for site in layout.CUSTOMERS):
        bogon = "ip prefix-list PL-EXPORT seq 3 deny 192.0.2.0/24 le 32"
        changes.append(("Update the export filter", configure(router, bogon)))
    for idle in layout.IDLE:
        if router in idle.devices and idle.cost:
            step = configure(router, f"interface {idle.near(router).name}", f"ip ospf cost {idle.cost + 25}")
            changes.append((f"Adjust the metric towards {idle.far(router).device}", step))
    return changes


def noise(rng: Random, flappable: Sequence[layout.Link], baseline: float) -> list[Event]:
    """Noise is either old news, or begins suspiciously close to the onset."""
    events = []
    if rng.random() < 0.5:
        flap = Flap(rng.choice(flappable), rng.uniform(3, 6), rng.uniform(6, 11))
        events.append(Event(rng.choice([-baseline, rng.uniform(-20, 10)]), flap))
    if rng.random() < 0.35:
        events.append(Event(rng.choice([-baseline, rng.uniform(-20, 10)]), Chatter(*rng.sample(layout.SITES, 2))))
    return events
