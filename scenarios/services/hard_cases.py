"""Incidents that defeat the obvious way of looking: hidden, doubled, recurring, diluted or absent faults."""

from dataclasses import replace

from ops_rca_scenarios.recording import DAY
from ops_rca_scenarios.services import faults
from ops_rca_scenarios.services.system import SimulatedSystem
from ops_rca_scenarios.truth import Truth


def healthy(system: SimulatedSystem) -> Truth:
    """Somebody reports a late job, but there are only harmless deploys and chronic errors."""
    return Truth(verdicts=["no_incident"])


def daily_peak(system: SimulatedSystem) -> Truth:
    """Traffic is at its daily peak, as on each of the days before, and nothing is wrong."""
    return Truth(verdicts=["no_incident"])


def blind_spot(system: SimulatedSystem) -> Truth:
    """A retry storm in a consumer that has no metrics, logs or change records."""
    return faults.retry_storm(system).hide(system.consumer.name)


def two_faults(system: SimulatedSystem) -> Truth:
    """One backend gets a bad deploy while another's certificate runs out."""
    first, second = faults.bad_deploy(system), faults.certificate_expiry(system, system.second_backend)
    return Truth(first.causes + second.causes, innocent=first.innocent)


def trigger_gone(system: SimulatedSystem) -> Truth:
    """A partner is slow for three minutes and recovers; the retries that it set off keep themselves going."""
    system.consumer.timeout, system.consumer.backoff = 0.4, 0
    pod = system.partner.pods[0]
    system.timeline.set(system.onset, pod, extra_time=system.rng.uniform(2, 4))
    system.timeline.set(system.onset + 180, pod, extra_time=0)
    route = [system.partner.name, system.consumer.name]
    truth = faults.behind_the_job(system, route, "slow_dependency", ["limit_retries", "throttle"])
    truth.causes[0].action_on = [system.consumer.name]
    return truth


def uncatalogued(system: SimulatedSystem) -> Truth:
    """A backend's clock falls behind, so it rejects fresh tokens. No mechanism describes this."""
    system.timeline.set(system.onset - 60, system.backend.pods[0], clock_drift=-system.rng.uniform(0.3, 0.5))
    return faults.behind_the_gateway(system, [system.backend.name], "none", [])


def daily_fault(system: SimulatedSystem) -> Truth:
    """A scheduled transaction locks the same rows at the same hour of every day on record."""
    for days_ago in range(1, system.shape.days):
        began = system.onset - days_ago * DAY
        system.timeline.set(began, system.database, locked=0.05)
        system.timeline.set(began + 1_500, system.database, locked=0)
    return faults.lock_contention(system)


def three_day_recurrence(system: SimulatedSystem) -> Truth:
    """Since a timeout was cut, the day's large orders have set off a retry storm three days running."""
    consumer, timeline = system.consumer, system.timeline
    faults.tighten_timeout(system, system.onset - 2 * DAY - system.rng.uniform(4, 9) * 3_600, 0.25)
    for days_ago in range(system.shape.days):
        began = system.onset - days_ago * DAY
        timeline.set(began, consumer.call, share=6)  # each large order needs several calls to the partner
        timeline.set(began + 2_400, consumer.call, share=1)
        if 0 < days_ago <= 2:
            system.recording.change(began + 2_700, consumer.name, "restart", "Restart, and park the backlog")
            timeline.set(began + 2_700, consumer, paused_for=600)
            timeline.set(began + 3_300, system.queue, backlog=0)
    return faults.behind_the_job(system, [consumer.name], "retry_storm", ["rollback", "limit_retries"])


def bad_node(system: SimulatedSystem) -> Truth:
    """A runaway process takes one node's CPU; only the pods on that node are slow."""
    node = system.rng.choice(system.nodes)
    system.timeline.set(system.onset, node, runnable=system.rng.uniform(90, 130))
    route = [node.name, system.backend.name]
    truth = faults.behind_the_gateway(system, route, "cpu_saturation", ["add_capacity", "restart"])
    truth.innocent += [system.second_backend.name, *(other.name for other in system.nodes)]
    return truth


def bad_canary(system: SimulatedSystem) -> Truth:
    """One pod in eight runs a new version that fails most of its requests."""
    canary = system.rng.choice(system.backend.pods)
    system.deploy(system.onset, system.backend, "canary, look up the region once", [canary])
    system.timeline.set(system.onset, canary, bug_share=system.rng.uniform(0.7, 0.9))
    return faults.behind_the_gateway(system, [system.backend.name], "bad_deploy", ["rollback"])


def crowded_retry_storm(system: SimulatedSystem) -> Truth:
    """The retry storm among 200 other services, 30% of them unmonitored, beside a sickly staging copy."""
    recording = system.recording
    recording.labels = {"namespace": "staging"}
    staging = SimulatedSystem(system.seed, replace(system.shape, bystanders=2), recording)
    staging.database.max_connections = 26
    staging.backend.flaky = 0.3
    staging.deploy(system.onset - 120, staging.partner, "try the new rules engine")
    staging.run()
    recording.edges.clear()
    recording.labels = {"namespace": "prod"}
    # The one that the gateway calls stays monitored: it could otherwise hide a cause.
    others = system.bystanders[:-1]
    system.unmonitored = [service.name for service in system.rng.sample(others, round(0.3 * len(system.bystanders)))]
    return faults.retry_storm(system)
