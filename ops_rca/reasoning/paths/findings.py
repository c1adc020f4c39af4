"""Suspects and probes as findings and proofs."""

from collections.abc import Sequence

from ops_rca.model.finding import Finding, Stated
from ops_rca.model.message import Message, said
from ops_rca.reasoning.account import stated
from ops_rca.reasoning.paths.flows import Flow
from ops_rca.reasoning.paths.suspect import Suspect
from ops_rca.reasoning.paths.watch import Watch
from ops_rca.reasoning.proof import Proof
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
    return finding.model_copy(update=read)


def kinds_of(flows: Sequence[Flow]) -> list[str]:
    labels = (flow.signal.labels for flow in flows if flow.signal)
    kinds = (" ".join(value for key, value in one.items() if key not in ("target", "instance")) for one in labels)
    return list(dict.fromkeys(kind or "probe" for kind in kinds))


def pairs_of(flows: Sequence[Flow]) -> list[str]:
    return sorted({"–".join(sorted((flow.source, flow.destination))) for flow in flows})


def of_probes(entity: str, message: Message, flows: Sequence[Flow]) -> Proof:
    worst = next(
        flow.signal for flow in sorted(flows, key=lambda flow: (flow.source != entity, -flow.bad)) if flow.signal
    )
    return Proof("holds", entity, "metrics", message, worst.native or worst.name, (), (worst.key,), link=worst.link)
