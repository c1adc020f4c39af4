"""Run one plan on a fresh network, and keep what an operator would have."""

import difflib
import threading
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial

from ops_rca_scenarios.labs.carrier import agent
from ops_rca_scenarios.labs.carrier.collector import Sample, collect
from ops_rca_scenarios.labs.carrier.network import Network
from ops_rca_scenarios.labs.carrier.plan import BASELINE, Plan
from ops_rca_scenarios.labs.carrier.probes import Probe
from ops_rca_scenarios.labs.carrier.steps import Configure, Edit, Event, Filter
from ops_rca_scenarios.labs.processes import LabError

_QUIET_SECONDS, _PATIENCE = 10, 90


class Stopped(Exception):
    """The batch is being abandoned."""


@dataclass
class Window:
    begin: float
    onset: float
    start: float = 0
    end: float = 0
    samples: list[Sample] = field(default_factory=list)
    probes: list[Probe] = field(default_factory=list)
    logs: list[tuple[float, dict[str, str]]] = field(default_factory=list)
    changes: list[tuple[float, dict[str, str]]] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)


def observe(plan: Plan, seconds: int, stop: threading.Event) -> Window:
    with ExitStack() as stack:
        network = Network(stack, plan.habits)
        _converge(network, stop)
        now = time.time()
        window = Window(begin=now, onset=now + BASELINE)
        samples: list[Sample] = []
        network.in_background(partial(collect, network, plan.hidden, samples))
        for event in plan.events:
            _sleep_until(window.onset + event.at, stop)
            applied = _carry_out(event, network, window)
            if event.at == 0:
                # A busy machine runs late, and the window moves with it.
                window.onset = applied
        window.start, window.end = round(window.onset + plan.noticed_after), round(window.onset + seconds)
        _sleep_until(window.end, stop)
        _keep_state(plan, network, window)
        # Probes are dated by their beginning, so the last ones are still under way.
        _sleep_until(window.end + agent.TIMEOUT + 0.5, stop)
        network.check()
        window.samples = [sample for sample in samples if sample.time <= window.end]
        window.probes = [probe for probe in network.probes() if window.begin <= probe.time <= window.end]
        _keep_logs(plan, network, window)
        return window


def _sleep_until(moment: float, stop: threading.Event) -> None:
    if stop.wait(max(moment - time.time(), 0)):
        raise Stopped


def _converge(network: Network, stop: threading.Event) -> None:
    """Wait until the probes pass, and every session and adjacency that can come up has done so."""
    quiet_since = began = time.time()
    while time.time() - quiet_since < _QUIET_SECONDS:
        if time.time() - began > _PATIENCE:
            raise LabError("the network did not converge")
        _sleep_until(time.time() + 2, stop)
        changes = [at for router in network.routers.values() for at, _, text in router.log_lines() if _is_news(text)]
        quiet_since = max([began, *changes, *(probe.time for probe in network.probes() if not probe.success)])


def _is_news(message: str) -> bool:
    return "ADJCHANGE" in message or "AdjChg" in message


def _carry_out(event: Event, network: Network, window: Window) -> float:
    """Apply the step, record it if it has a summary, and return when it began."""
    step = event.step
    if not (event.summary and isinstance(step, Edit)):
        began = time.time()
        network.apply(step)
        return began
    name, before = network.state_edited_by(step)
    began = time.time()
    network.apply(step)
    _, after = network.state_edited_by(step)
    path = f"{step.router}/{name}"
    diff = "\n".join(difflib.unified_diff(before.splitlines(), after.splitlines(), path, path, lineterm=""))
    if not diff:
        raise LabError(f"a change on {step.router} changed nothing")
    kind = "config" if isinstance(step, Configure) else "firewall" if isinstance(step, Filter) else "interface"
    window.changes.append((began, {"entity": step.router, "kind": kind, "summary": event.summary, "diff": diff}))
    return began


def _keep_state(plan: Plan, network: Network, window: Window) -> None:
    routers = {name: router for name, router in network.routers.items() if name not in {plan.hidden, *network.dark}}
    # Routes first: they can move, and the configurations are slow to fetch.
    for name, router in routers.items():
        window.files[f"routes/{name}.json"] = router.ask("zebra", "show ip route json")
    for name, router in routers.items():
        window.files[f"configs/{name}.conf"] = router.running_config()
        window.files[f"configs/{name}.nft"] = router.ruleset()


def _keep_logs(plan: Plan, network: Network, window: Window) -> None:
    for name, router in network.routers.items():
        if name != plan.hidden:
            # A dark router lives a moment longer than its cables, but could not have sent what it logged then.
            last = window.onset if name in network.dark else window.end
            window.logs += [
                (at, {"entity": name, "level": level, "message": message})
                for at, level, message in router.log_lines()
                if window.begin <= at <= last
            ]
    window.logs.sort(key=lambda line: line[0])
