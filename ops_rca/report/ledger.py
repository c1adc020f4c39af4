"""Number the proofs that a report cites."""

from collections.abc import Iterable

from ops_rca.model.report import Evidence
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.proof import Proof
from ops_rca.report.charts import Charts
from ops_rca.report.wording import moment, quoted, worded
from ops_rca.signals.lines import essence

_SAMPLE_CHARS = 400


def _shortened(entry: str) -> str:
    """A log entry without the frames of its stack."""
    return "\n".join(quoted(line, _SAMPLE_CHARS) for line in essence(entry) if line)


class Ledger:
    def __init__(self, case: Case) -> None:
        self._case = case
        self._by_content: dict[tuple[str, str, str], Evidence] = {}
        self._charts = Charts(case)

    @property
    def evidence(self) -> list[Evidence]:
        return list(self._by_content.values())

    def cite(self, proofs: Iterable[Proof]) -> list[str]:
        return list(dict.fromkeys(self._entry(proof).id for proof in proofs))

    def _entry(self, proof: Proof) -> Evidence:
        summary = worded(proof.message, self._case.roles)
        key = (proof.entity, summary, proof.result)
        if key not in self._by_content:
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
                figures=list(proof.figures),
                charts=self._charts.of(proof),
                samples=[
                    sample if proof.change or proof.source_kind == "state" else _shortened(sample)
                    for sample in proof.samples
                ],
                sample_times=[moment(at) for at in proof.sample_times],
                link=proof.link,
            )
        return self._by_content[key]
