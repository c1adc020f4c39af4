"""The service scenarios by name."""

from collections.abc import Callable

from ops_rca_scenarios.recording import Recording
from ops_rca_scenarios.scenario import Scenario
from ops_rca_scenarios.services import faults, hard_cases
from ops_rca_scenarios.services.system import Shape, SimulatedSystem, Symptom
from ops_rca_scenarios.truth import Truth

ORDINARY = Shape()
KAFKA = Shape(broker="kafka")


def _scenario(
    fault: Callable[[SimulatedSystem], Truth], symptom: Symptom, twin: str, shape: Shape = ORDINARY
) -> Scenario:
    def run(seed: int) -> tuple[Recording, Truth]:
        system = SimulatedSystem(seed, shape)
        system.add_decoys()
        truth = fault(system)
        system.run()
        system.alert(symptom, false_alarm=not truth.causes)
        for entity in truth.unobserved + system.unmonitored:
            system.recording.hide(entity)
        truth.innocent += system.decoys
        return system.recording, truth

    return Scenario(fault.__name__, fault.__doc__ or "", symptom, twin, run)


SCENARIOS = (
    _scenario(faults.retry_storm, "late_job", "pool_exhaustion"),
    _scenario(faults.pool_exhaustion, "late_job", "retry_storm"),
    _scenario(faults.traffic_surge, "late_job", "slow_dependency"),
    _scenario(faults.slow_dependency, "late_job", "retry_storm"),
    _scenario(faults.lock_contention, "late_job", "disk_full"),
    _scenario(faults.disk_full, "late_job", "lock_contention"),
    _scenario(faults.poison_message, "backlog", "rebalance_storm"),
    _scenario(faults.rebalance_storm, "backlog", "poison_message", KAFKA),
    _scenario(faults.cache_stampede, "slow_requests", "cpu_saturation"),
    _scenario(faults.cpu_saturation, "slow_requests", "cache_stampede"),
    _scenario(faults.memory_leak, "failing_requests", "crash_loop"),
    _scenario(faults.crash_loop, "failing_requests", "memory_leak"),
    _scenario(faults.bad_deploy, "failing_requests", "certificate_expiry"),
    _scenario(faults.certificate_expiry, "failing_requests", "dns_failure"),
    _scenario(faults.dns_failure, "failing_requests", "certificate_expiry"),
    _scenario(hard_cases.healthy, "late_job", "retry_storm"),
    _scenario(hard_cases.blind_spot, "late_job", "pool_exhaustion"),
    _scenario(hard_cases.two_faults, "failing_requests", "dns_failure"),
    _scenario(hard_cases.trigger_gone, "late_job", "retry_storm"),
    _scenario(hard_cases.uncatalogued, "failing_requests", "bad_deploy"),
    _scenario(hard_cases.daily_fault, "late_job", "three_day_recurrence", Shape(days=3, tick=60, bystanders=2)),
    _scenario(hard_cases.daily_peak, "late_job", "daily_fault", Shape(days=3, tick=60, bystanders=2)),
    _scenario(hard_cases.three_day_recurrence, "late_job", "daily_fault", Shape(days=5, tick=60, bystanders=2)),
    _scenario(hard_cases.bad_node, "slow_requests", "cpu_saturation", Shape(replicas=4, nodes=4)),
    _scenario(hard_cases.bad_canary, "failing_requests", "uncatalogued", Shape(replicas=8)),
    _scenario(hard_cases.crowded_retry_storm, "late_job", "pool_exhaustion", Shape(bystanders=200, tick=15)),
)
