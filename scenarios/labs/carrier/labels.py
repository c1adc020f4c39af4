"""Check a window's label against its probes, and state its truth."""

from collections.abc import Sequence

from ops_rca_scenarios.labs.carrier import agent
from ops_rca_scenarios.labs.carrier.bundle import stamp
from ops_rca_scenarios.labs.carrier.plan import Plan
from ops_rca_scenarios.labs.carrier.probes import MODULES, Probe
from ops_rca_scenarios.labs.carrier.window import Window

_ENOUGH_FAILURES = 3
_REROUTE_SECONDS = 15


def _failures(probes: Sequence[Probe]) -> int:
    return sum(not probe.success for probe in probes)


def _ratio(probes: Sequence[Probe]) -> str:
    return f"{_failures(probes)}/{len(probes)}"


def _baseline(window: Window) -> list[Probe]:
    # A probe that began just before the onset can still be hit by it.
    return [probe for probe in window.probes if probe.time < window.onset - agent.TIMEOUT]


def _complaint(plan: Plan, window: Window) -> list[Probe]:
    pair = (plan.complainer, plan.other)
    return [probe for probe in window.probes if probe.time >= window.start and (probe.source, probe.target) == pair]


def objection(plan: Plan, window: Window) -> str | None:
    """Why the window does not deserve its label."""
    baseline, complaint = _baseline(window), _complaint(plan, window)
    if not baseline or not complaint:
        return "the probes did not run"
    if _failures(baseline):
        return f"{_ratio(baseline)} probes failed in the baseline"
    if plan.fault:
        return None if _failures(complaint) >= _ENOUGH_FAILURES else f"only {_ratio(complaint)} probes failed"
    settled = window.onset + _REROUTE_SECONDS if plan.kind == "healthy_rerouted" else window.begin
    later = [probe for probe in window.probes if probe.time >= settled]
    return f"{_ratio(later)} probes failed in a healthy window" if _failures(later) else None


def truth(plan: Plan, window: Window) -> dict[str, object]:
    complaint = _complaint(plan, window)
    modules = ", ".join(f"{name} {_ratio([p for p in complaint if p.module == name])}" for name in MODULES)
    since_onset = [probe for probe in window.probes if probe.time >= window.onset]
    culprits, quotes = (plan.fault.culprits, plan.fault.quotes) if plan.fault else ((), ())
    logged = "\n".join(line["message"] for at, line in window.logs if at >= window.onset)
    summaries = [change["summary"] for _, change in window.changes]
    return {
        "fault": f"carrier/{plan.kind}",
        "variant": plan.variant,
        "verdict": "confirmed" if plan.fault else "no_incident",
        "root_cause_entities": list(culprits),
        "guilty_change": plan.guilty_change,
        "innocent_changes": [summary for summary in summaries if summary != plan.guilty_change],
        "must_quote": next((quote for quote in quotes if quote in logged), None),
        "harm": f"{plan.complainer.host} to {plan.other.host} failed after the start: {modules}; "
        f"all hosts since the onset {_ratio(since_onset)}, before it {_ratio(_baseline(window))}",
        "hidden_router": plan.hidden,
        "onset": stamp(window.onset),
        "seed": plan.seed,
    }
