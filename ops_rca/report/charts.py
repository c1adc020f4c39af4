"""The values behind a proof, as charts. Every point is a real sample, so a quoted peak can be found in them."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ops_rca.model.finding import Finding, Stated
from ops_rca.model.report import Chart
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.proof import Proof
from ops_rca.report.wording import say, whole_series
from ops_rca.signals.limits import limits_of, used_of
from ops_rca.signals.series import Array, Signal
from ops_rca_connectors.query import Window

_POINTS = 120
_FEWEST = 16
_STEPS = 3  # a series that changes no more often than this is a setting or a state


class Charts:
    def __init__(self, case: Case) -> None:
        self._case = case
        dated = [f for f in case.findings if f.significant and not f.chronic and not isinstance(f, Stated)]
        self._shifts = {finding.signal: finding for finding in reversed(dated)}
        onsets = [finding.onset.start for finding in case.findings[:20] if finding.significant and not finding.chronic]
        onset = min([*onsets, case.scope.noticed])
        # One time axis for all charts: the incident, and twice as much before it.
        self._since = onset - 2 * (case.scope.window.end - onset)

    def of(self, proof: Proof) -> list[Chart]:
        limit = proof.values.get("limit")
        charts = [
            self._of_signal(finding.signal, finding, finding.limit)
            if finding.source_kind == "metrics"
            else self._of_lines(finding)
            for finding in proof.findings
            if not isinstance(finding, Stated)
        ]
        return charts + [self._of_signal(key, self._shifts.get(key), limit) for key in proof.signals]

    def _of_lines(self, finding: Finding) -> Chart:
        template = self._case.template_of(finding)
        tally = self._case.seen.tallies[template.pattern]
        onset, rates = None if finding.chronic else finding.onset, tally.counts * 60 / tally.step
        kept = self._kept(tally.times, rates, onset)
        return Chart(
            label=f"{finding.observer}: {' '.join(template.pattern.words[:10])}",
            entity=finding.entity,
            observer=finding.observer,
            unit=say("chart.lines_a_minute"),
            times=tally.times[kept].tolist(),
            values=_rounded(rates[kept]),
            onset=onset,
            gaps=self._gaps(finding.observer, "logs"),
        )

    def _of_signal(self, key: str, finding: Finding | None, limit: float | None) -> Chart:
        signal, roles = self._case.signal_by_key[key], self._case.roles
        beside = self._case.seen.signals.get(signal.observer, [])
        limits = limits_of(signal, beside, roles) if limit else None
        values = (
            used_of(signal, limits, beside, roles) if limits is not None and roles[signal.role].up else signal.values
        )
        baseline, onset = (finding.baseline, finding.onset) if finding and not finding.chronic else _last_step(signal)
        kept = self._kept(signal.times, values, onset)
        return Chart(
            label=f"{signal.observer}: {whole_series(signal.name)}",
            entity=finding.entity if finding else signal.entity,
            observer=signal.observer,
            unit=signal.unit,
            times=signal.times[kept].tolist(),
            values=_rounded(values[kept]),
            baseline=baseline if np.allclose(values, signal.values) else None,  # it is one part's, and this is a sum
            limit=limit,
            limits=_rounded(limits[kept]) if limits is not None and len(set(limits[kept])) > 1 else [],
            onset=onset,
            gaps=self._gaps(signal.observer, "metrics"),
        )

    def _kept(self, times: Array, values: Array, onset: Window | None) -> NDArray[np.intp]:
        """From each stretch, the sample that lies farthest from the one kept before; and the extremes."""
        since = min(self._since, onset.start - (times[-1] - onset.start) / 4) if onset else self._since
        first = min(int(np.searchsorted(times, since)), max(len(times) - _FEWEST, 0))
        kept = [first]
        for start, end in pairwise(np.unique(np.linspace(first, len(times), _POINTS + 1).astype(int))):
            kept.append(start + int(abs(values[start:end] - values[kept[-1]]).argmax()))
        shown = values[first:]
        return np.unique([*kept, first + shown.argmin(), first + shown.argmax(), len(times) - 1])

    def _gaps(self, entity: str, kind: str) -> list[Window]:
        seen = self._case.seen
        holes = [hole.window for hole in seen.holes if (hole.entity, hole.source_kind) == (entity, kind)]
        gaps = [gap.window for of, gap in seen.gaps if of == kind and gap.entity in (None, entity)]
        return list(dict.fromkeys(window for window in (*holes, *gaps) if window))


def _last_step(signal: Signal) -> tuple[float | None, Window | None]:
    """A setting's value before it last changed, and when it did."""
    steps = np.flatnonzero(np.diff(signal.values))
    if signal.counts_events or not 0 < len(steps) <= _STEPS:
        return None, None
    last = steps[-1]
    return float(signal.values[last]), Window(start=signal.times[last], end=signal.times[last + 1])


def _rounded(values: Array) -> list[float | None]:
    return [float(f"{value:.6g}") if np.isfinite(value) else None for value in values]
