"""Number the proofs that a report cites, and draw their charts."""

from collections.abc import Iterable

import numpy as np

from ops_rca.model.finding import Finding, Stated
from ops_rca.model.report import Chart, Evidence
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.proof import Proof
from ops_rca.report.wording import quoted, worded
from ops_rca.signals.lines import essence
from ops_rca.signals.series import Array
from ops_rca_connectors.query import Window

_POINTS = 120
_SAMPLE_CHARS = 400


def _shortened(entry: str) -> str:
    """A log entry without the frames of its stack."""
    return "\n".join(quoted(line, _SAMPLE_CHARS) for line in essence(entry) if line)


class Ledger:
    def __init__(self, case: Case) -> None:
        self._case = case
        self._by_content: dict[tuple[str, str, str], Evidence] = {}
        onsets = [finding.onset.start for finding in case.findings[:20] if finding.significant and not finding.chronic]
        onset = min([*onsets, case.scope.noticed])
        # One time axis for all charts: the incident, and twice as much before it.
        self._since = onset - 2 * (case.scope.window.end - onset)

    @property
    def evidence(self) -> list[Evidence]:
        return list(self._by_content.values())

    def cite(self, proofs: Iterable[Proof]) -> list[str]:
        return list(dict.fromkeys(self._entry(proof).id for proof in proofs))

    def _entry(self, proof: Proof) -> Evidence:
        summary = worded(proof.message, self._case.roles)
        key = (proof.entity, summary, proof.result)
        if key not in self._by_content:
            charts = [self._finding_chart(finding) for finding in proof.findings if not isinstance(finding, Stated)]
            charts += [self._signal_chart(name, proof.values.get("limit")) for name in proof.signals]
            self._by_content[key] = Evidence(
                id=f"e{len(self._by_content) + 1}",
                source_kind=proof.source_kind,
                entity=proof.entity,
                observer=proof.observer if proof.observer != proof.entity else None,
                query=worded(proof.query, self._case.roles),
                result=proof.result,
                summary=summary,
                check=proof.check,
                window=self._case.scope.window,
                onset=proof.findings[0].onset if proof.findings else None,
                values=proof.values,
                charts=charts,
                samples=[
                    sample if proof.change or proof.source_kind == "state" else _shortened(sample)
                    for sample in proof.samples
                ],
                link=proof.link,
            )
        return self._by_content[key]

    def _finding_chart(self, finding: Finding) -> Chart:
        if finding.source_kind == "metrics":
            return self._signal_chart(finding.signal).model_copy(
                update={"baseline": finding.baseline, "onset": finding.onset}
            )
        template = self._case.template_of(finding)
        tally = self._case.seen.tallies[template.pattern]
        times, values = self._thinned(tally.times, tally.counts * 60 / tally.step)
        label = f"{finding.observer}: {' '.join(template.pattern.words[:10])}"
        gaps = self._gaps(finding.observer, "logs")
        return Chart(label=label, unit="lines/min", times=times, values=list(values), onset=finding.onset, gaps=gaps)

    def _signal_chart(self, key: str, limit: float | None = None) -> Chart:
        signal = self._case.signal_by_key[key]
        times, values = self._thinned(signal.times, signal.values)
        gaps = self._gaps(signal.observer, "metrics")
        return Chart(
            label=f"{signal.observer}: {signal.name}",
            unit=signal.unit,
            times=times,
            values=list(values),
            limit=limit,
            gaps=gaps,
        )

    def _thinned(self, times: Array, values: Array) -> tuple[list[float], list[float]]:
        first = min(int(np.searchsorted(times, self._since)), max(len(times) - 16, 0))
        starts = np.unique(np.linspace(first, len(times), _POINTS, endpoint=False).astype(int))
        means = np.add.reduceat(values, starts) / np.diff([*starts, len(values)])
        return times[starts].tolist(), [float(f"{mean:.5g}") for mean in means]

    def _gaps(self, entity: str, kind: str) -> list[Window]:
        seen = self._case.seen
        holes = [hole.window for hole in seen.holes if (hole.entity, hole.source_kind) == (entity, kind)]
        gaps = [gap.window for of, gap in seen.gaps if of == kind and gap.entity in (None, entity)]
        return list(dict.fromkeys(window for window in (*holes, *gaps) if window))
