"""Incidents that defeat the obvious way of looking: hidden, doubled, recurring, diluted or absent faults."""

from dataclasses import replace

from scenarios.recording import DAY
from scenarios.services import faults
from scenarios.services.estate import Estate
from scenarios.truth import Truth


def healthy(estate: Estate) -> Truth:
    """Somebody reports a late job, but there are only harmless deploys and chronic errors."""
    return Truth(verdicts=["no_incident"])


def daily_peak(estate: Estate) -> Truth:
    """Traffic is at its daily peak, as on each of the days before, and nothing is wrong."""
    return Truth(verdicts=["no_incident"])


def blind_spot(estate: Estate) -> Truth:
    """A retry storm in a consumer that has no metrics, logs or change records."""
    return faults.retry_storm(estate).hide(estate.consumer.name)


def two_faults(estate: Estate) -> Truth:
    """One backend gets a bad deploy while another's certificate runs out."""
    first, second = faults.bad_deploy(estate), faults.certificate_expiry(estate, estate.second_backend)
    return Truth(first.causes + second.causes, innocent=first.innocent)


def trigger_gone(estate: Estate) -> Truth:
    """A partner is slow for three minutes and recovers; the retries that it set off keep themselves going."""
    estate.consumer.timeout, estate.consumer.backoff = 0.4, 0
    pod = estate.partner.pods[0]
    estate.timeline.set(estate.onset, pod, extra_time=estate.rng.uniform(2, 4))
    estate.timeline.set(estate.onset + 180, pod, extra_time=0)
    route = [estate.partner.name, estate.consumer.name]
    truth = faults.behind_the_job(estate, route, "slow_dependency", ["limit_retries", "throttle"])
    truth.causes[0].action_on = [estate.consumer.name]
    return truth


def uncatalogued(estate: Estate) -> Truth:
    """A backend's clock falls behind, so it rejects fresh tokens. No mechanism describes this."""
    estate.timeline.set(estate.onset - 60, estate.backend.pods[0], clock_drift=-estate.rng.uniform(0.3, 0.5))
    return faults.behind_the_gateway(estate, [estate.backend.name], "none", [])


def daily_fault(estate: Estate) -> Truth:
    """A scheduled transaction locks the same rows at the same hour of every day on record."""
    for days_ago in range(1, estate.shape.days):
        began = estate.onset - days_ago * DAY
        estate.timeline.set(began, estate.database, locked=0.05)
        estate.timeline.set(began + 1_500, estate.database, locked=0)
    return faults.lock_contention(estate)


def three_day_recurrence(estate: Estate) -> Truth:
    """Since a timeout was cut, the day's large orders have set off a retry storm three days running."""
    consumer, timeline = estate.consumer, estate.timeline
    faults.tighten_timeout(estate, estate.onset - 2 * DAY - estate.rng.uniform(4, 9) * 3_600, 0.25)
    for days_ago in range(estate.shape.days):
        began = estate.onset - days_ago * DAY
        timeline.set(began, consumer.call, share=6)  # each large order needs several calls to the partner
        timeline.set(began + 2_400, consumer.call, share=1)
        if 0 < days_ago <= 2:
            estate.recording.change(began + 2_700, consumer.name, "restart", "Restart, and park the backlog")
            timeline.set(began + 2_700, consumer, paused_for=600)
            timeline.set(began + 3_300, estate.queue, backlog=0)
    return faults.behind_the_job(estate, [consumer.name], "retry_storm", ["rollback", "limit_retries"])


def bad_node(estate: Estate) -> Truth:
    """A runaway process takes one node's CPU; only the pods on that node are slow."""
    node = estate.rng.choice(estate.nodes)
    estate.timeline.set(estate.onset, node, runnable=estate.rng.uniform(90, 130))
    route = [node.name, estate.backend.name]
    truth = faults.behind_the_gateway(estate, route, "cpu_saturation", ["add_capacity", "restart"])
    truth.innocent += [estate.second_backend.name, *(other.name for other in estate.nodes)]
    return truth


def bad_canary(estate: Estate) -> Truth:
    """One pod in eight runs a new version that fails most of its requests."""
    canary = estate.rng.choice(estate.backend.pods)
    estate.deploy(estate.onset, estate.backend, "canary, look up the region once", [canary])
    estate.timeline.set(estate.onset, canary, bug_share=estate.rng.uniform(0.7, 0.9))
    return faults.behind_the_gateway(estate, [estate.backend.name], "bad_deploy", ["rollback"])


def crowded_retry_storm(estate: Estate) -> Truth:
    """The retry storm among 200 other services, 30% of them unmonitored, beside a sickly staging copy."""
    recording = estate.recording
    recording.labels = {"namespace": "staging"}
    staging = Estate(estate.seed, replace(estate.shape, bystanders=2), recording)
    staging.database.max_connections = 26
    staging.backend.flaky = 0.3
    staging.deploy(estate.onset - 120, staging.partner, "try the new rules engine")
    staging.run()
    recording.edges.clear()
    recording.labels = {"namespace": "prod"}
    # The one that the gateway calls stays monitored: it could otherwise hide a cause.
    others = estate.bystanders[:-1]
    estate.unmonitored = [service.name for service in estate.rng.sample(others, round(0.3 * len(estate.bystanders)))]
    return faults.retry_storm(estate)
