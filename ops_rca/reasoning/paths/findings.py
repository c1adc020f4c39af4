"""Suspects and probes as findings and proofs."""

from collections.abc import Sequence

from ops_rca.model.figure import figure
from ops_rca.model.finding import Finding, Stated
from ops_rca.model.message import Message, said
from ops_rca.reasoning.account import stated
from ops_rca.reasoning.paths.flows import Flow
from ops_rca.reasoning.paths.suspect import Suspect
from ops_rca.reasoning.paths.watch import Watch
from ops_rca.reasoning.proof import Proof
from ops_rca_connectors.prometheus.formulas import side_by_side, union
from ops_rca_connectors.query import Window


def finding_of(suspect: Suspect, watch: Watch) -> Stated:
    """It stands for the suspect's first proof."""
    first, onset = suspect.proofs[0], suspect.onset or _onset(watch)
    finding = stated("defect", suspect.entity, suspect.what, first.message, str(first.query), onset, port=suspect.port)
    return _read_as(finding, first).but(is_undated=not suspect.onset and not _is_dated(watch))


def harm_of(entity: str, gist: Message, proof: Proof, watch: Watch) -> Stated:
    finding = stated("unavailable", entity, gist, proof.message, str(proof.query), _onset(watch))
    return _read_as(finding, proof).but(is_undated=not _is_dated(watch))


def as_fact(suspect: Suspect, what: Message, watch: Watch) -> Finding:
    return finding_of(suspect, watch).but(message=at_its_port(suspect, what))


def at_its_port(suspect: Suspect, what: Message) -> Message:
    return said("net.at_port", port=suspect.port, what=what) if suspect.port else what


def _is_dated(watch: Watch) -> bool:
    return watch.onset is not None and watch.is_dated


def _onset(watch: Watch) -> Window:
    return watch.onset if watch.onset and watch.is_dated else Window(start=watch.noticed, end=watch.noticed)


def _read_as(finding: Stated, proof: Proof) -> Stated:
    read = {"read_from": proof.source_kind, "drawn": proof.signals, "witness": proof.witness, "samples": proof.samples}
    return finding.model_copy(update=read | {"link": proof.link, "figures": proof.figures})


def kinds_of(flows: Sequence[Flow]) -> list[str]:
    labels = (flow.signal.labels for flow in flows if flow.signal)
    kinds = (" ".join(value for key, value in one.items() if key not in ("target", "instance")) for one in labels)
    return list(dict.fromkeys(kind or "probe" for kind in kinds))


def pairs_of(flows: Sequence[Flow]) -> list[str]:
    return sorted({"–".join(sorted((flow.source, flow.destination))) for flow in flows})


def of_probes(entity: str, message: Message, flows: Sequence[Flow], others: Sequence[Flow] = ()) -> Proof:
    """The query has a line for each probe. `others` are those that the message sets against them."""
    probed = sorted((flow for flow in flows if flow.signal), key=lambda flow: (flow.source != entity, -flow.bad))
    signals = [flow.signal for flow in probed if flow.signal]
    span = min(flow.signal.times[-flow.samples] for flow in probed if flow.signal), max(s.times[-1] for s in signals)
    proof = Proof("holds", entity, "metrics", message, signals[0].name, (), (signals[0].key,))
    query, part = union([flow.query for flow in probed]), "harmed" if others else ""
    bad, samples = sum(flow.bad for flow in probed), sum(flow.samples for flow in probed)
    figures = [
        figure("probes", len(probed), "series", *span, part=part),
        figure("samples", samples, "samples", *span, part=part),
        figure("bad", bad, "zeros", *span, part=part),
        figure("good", samples - bad, "nonzeros", *span, part=part),
    ]
    if others:
        passing, failing = ([flow.query for flow in others if flow.is_harmed == harmed] for harmed in (False, True))
        rest = {"other, passing": passing, "other, failing": failing}
        query = side_by_side({part: query} | {name: union(queries) for name, queries in rest.items() if queries})
        figures.append(figure("others", len(others), "series", *span, part="other"))
        figures.append(figure("passing", len(passing), "series", *span, part="other, passing"))
    return proof.shown_by(query, *figures)
