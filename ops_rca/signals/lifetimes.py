"""Series that appear or vanish in mid-window."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ops_rca.knowledge.outcomes import OUTCOME_LABEL
from ops_rca.knowledge.roles import Roles
from ops_rca.model.figure import figure
from ops_rca.model.finding import Finding, Scope
from ops_rca.signals.series import Signal
from ops_rca_connectors.prometheus.formulas import formula
from ops_rca_connectors.query import Window

DIMENSIONS = (
    "version",
    "revision",
    "track",
    "zone",
    "node",
    "host",
    "pod",
    "instance",
    "container",
    "id",
    "uid",
    "image",
)
_LATE_STEPS = 4
_VANISHED = 1.5  # the severity of a series that is gone


def _family(signal: Signal) -> tuple[object, ...]:
    """Replicas are one family, and so are the times of calls that ended in different ways."""
    labels = sorted(
        pair
        for pair in signal.labels.items()
        if pair[0] not in DIMENSIONS and not (signal.derived and OUTCOME_LABEL.search(pair[0]))
    )
    return (signal.entity, signal.metric, signal.derived, *labels)


def with_history(signals: Sequence[Signal], roles: Roles) -> list[Signal]:
    """Give a late series a baseline: a new pod takes its elder's, and a counter of bad events starts from nothing."""
    alive_since = min((signal.times[0] for signal in signals), default=0.0)
    usual_step = float(np.median([signal.step for signal in signals[:50]])) if signals else 0.0
    elders: dict[tuple[object, ...], Signal] = {}
    for signal in sorted(signals, key=lambda signal: -signal.times[0]):
        elders[_family(signal)] = signal
    completed = []
    for signal in signals:
        step, born, role = signal.step or usual_step, signal.times[0], roles[signal.role]
        elder = elders[_family(signal)]
        if not step or born - alive_since < _LATE_STEPS * step:
            completed.append(signal)
            continue
        if born - elder.times[0] >= _LATE_STEPS * step:
            times, values = elder.times[elder.times < born], elder.values[elder.times < born]
            query = formula(f"{{}} or ({{}} and on () vector(time()) < {born:.3f})", signal.formula, elder.formula)
        elif role.type != "gauge" and role.up in ("trouble", "fault", "retry", "queue"):
            times = born - step * np.arange(min(int((born - alive_since) / step), 2000), 1, -1)
            values, query = np.zeros(len(times)), formula("{} or on () vector(0)", signal.formula)
        else:
            completed.append(signal)
            continue
        times, values = np.concatenate([times, signal.times]), np.concatenate([values, signal.values])
        completed.append(replace(signal, times=times, values=values, formula=query, own=signal))
    return completed


def vanished_in(signals: Sequence[Signal], scope: Scope) -> list[Finding]:
    """Steady series that stop while their entity goes on reporting and no other pod takes over."""
    latest: dict[tuple[object, ...], float] = defaultdict(float)
    for signal in signals:
        latest[_family(signal)] = max(latest[_family(signal)], signal.times[-1])
    alive_until = max(latest.values(), default=0.0)
    findings = []
    for signal in signals:
        last, step = signal.times[-1], signal.step
        if (
            signal.derived
            or signal.entity != signal.observer
            or len(signal.times) < 10
            or last != latest[_family(signal)]
        ):
            continue
        recent = last > scope.began - 2 * scope.incident.length
        if recent and alive_until - last > _LATE_STEPS * step and np.diff(signal.times).max() < 2 * step:
            findings.append(
                Finding(
                    signal=signal.key,
                    entity=signal.entity,
                    observer=signal.observer,
                    source_kind="metrics",
                    kind="vanished",
                    role="vanished",
                    direction="down",
                    flow="quiet",
                    nature="quiet",
                    name=signal.name,
                    port=signal.port,
                    onset=Window(start=last, end=last + step),
                    baseline=float(np.median(signal.values)),
                    level=0.0,
                    unit=signal.unit,
                    severity=_VANISHED,
                    guessed=signal.is_guessed,
                    significant=signal.role != "unknown" and bool(signal.values.any()),
                    figures=(figure("baseline", np.median(signal.values), "median", signal.times[0], last),),
                )
            )
    return findings
