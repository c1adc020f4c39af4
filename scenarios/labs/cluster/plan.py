"""What each seed stands for. Any 48 in a row give 40 broken clusters and 8 healthy ones; 96 give every variant."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from ops_rca_scenarios.labs.cluster import decoys
from ops_rca_scenarios.labs.cluster.design import design
from ops_rca_scenarios.labs.cluster.faults import operations, placement, startup, wiring
from ops_rca_scenarios.labs.cluster.faults.base import Fault
from ops_rca_scenarios.labs.cluster.site import Site, Unit

HEALTHY, CYCLE = "healthy", 48
# The fault, which is named after its mechanism; its seeds in each cycle; its variants.
_KINDS: tuple[tuple[Callable[[Site, str], Fault], int, str], ...] = (
    (placement.unschedulable, 4, "cpu taint selector anti_affinity memory cordon node_affinity pod_affinity"),
    (placement.volume_unbound, 3, "set_class size attached_elsewhere class access_mode single_pod"),
    (placement.quota_exceeded, 3, "pods memory limit_range cpu unstated_limit storage"),
    (startup.missing_reference, 3, "secret config_key service_account config_map secret_key volume"),
    (startup.image_pull_failure, 3, "tag registry no_login name stale_login"),
    (startup.probe_failure, 3, "readiness_port liveness_path liveness_timing readiness_path liveness_port protocol"),
    (startup.out_of_memory, 2, "limit growth release"),
    (startup.crash_loop, 3, "bug setting command flag init"),
    (wiring.scaled_to_zero, 2, "deployment statefulset"),
    (wiring.service_mismatch, 3, "selector target_port protocol pod_labels port_name"),
    (wiring.wrong_address, 3, "name port config namespace argument"),
    (operations.node_failure, 2, "silent memory runtime ephemeral-storage"),
    (operations.stuck_rollout, 1, "gate paused"),
    (operations.job_failed, 2, "cron one_off cron_memory"),
    (operations.autoscaler_at_maximum, 1, "surge low_ceiling"),
    (wiring.network_policy, 2, "deny_all egress peer port"),
)
_FAULTS = {fault.__name__: fault for fault, _, _ in _KINDS}
_SLOTS = [(kind, turn) for turn in range(4) for kind in _KINDS if turn < kind[1]]


@dataclass(frozen=True)
class Case:
    seed: int
    site: Site
    decoys: list[str]
    fault: Fault | None
    release: Unit | None  # a harmless new version of one workload
    is_mid_rollout: bool  # that release is still under way at the end


def kind_of(seed: int) -> tuple[str, str]:
    """The fault and its variant."""
    cycle, place = divmod(seed, CYCLE)
    if place % 6 == 5:
        return HEALTHY, "mid_rollout" if place % 24 == 11 else "steady"
    (fault, share, names), turn = _SLOTS[place - place // 6]
    variants = names.split()
    return fault.__name__, variants[(cycle * share + turn) % len(variants)]


def fault_of(seed: int) -> str:
    return kind_of(seed)[0]


def plan(seed: int, end: float) -> Case:
    rng, (kind, variant) = Random(f"cluster {seed}"), kind_of(seed)
    site = design(rng, end)
    scattered = decoys.scatter(site)
    fault = None if kind == HEALTHY else _FAULTS[kind](site, variant)
    release, is_mid_rollout = None, variant == "mid_rollout"
    if is_mid_rollout or rng.random() < 0.4:
        units = [u for u in site.units.values() if u.is_own and u.service and not u.part.disk]
        unit = rng.choice([u for u in units if not fault or u is not fault.unit])
        release = site.next_release(unit, start_seconds=35) if is_mid_rollout else site.next_release(unit)
    return Case(seed, site, scattered, fault, release, is_mid_rollout)
