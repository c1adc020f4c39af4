"""Hand a trouble over as the findings, proofs and repairs that the rest of the reasoning knows."""

from ops_rca.model.finding import Stated
from ops_rca.model.message import Message, said
from ops_rca.reasoning.account import Defect, Question, Repair, stated
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.cluster import telemetry
from ops_rca.reasoning.cluster.following import Root, names
from ops_rca.reasoning.cluster.trouble import Trouble
from ops_rca.reasoning.cluster.view import View
from ops_rca.reasoning.proof import Proof
from ops_rca_connectors.cluster.model import Event
from ops_rca_connectors.query import Window
from ops_rca_connectors.reading import Change

HARM = 4.0  # the severity of an unavailable workload: grave, and well below that of its cause
_CHANGE_LEAD = 3600  # seconds by which a change may come before the trouble that its content explains
_REPAIRS = {
    "scaled_to_zero": "scale",
    "out_of_memory": "raise_limit",
    "quota_exceeded": "raise_limit",
    "wrong_address": "fix_address",
}


def onset_of(trouble: Trouble, case: Case) -> Window:
    if trouble.since is None:
        return Window(start=case.scope.window.start, end=case.scope.began)
    return Window(start=trouble.since, end=trouble.since)


def finding_of(trouble: Trouble, case: Case, severity: float = 8.0) -> Stated:
    cause, onset = trouble.cause, onset_of(trouble, case)
    samples = (cause.quote,) if cause.quote else ()
    return stated(
        "defect", trouble.entity, cause.gist, trouble.state, trouble.look, onset, samples=samples, severity=severity
    )


def fact_of(trouble: Trouble, message: Message, case: Case) -> Stated:
    return stated("unavailable", trouble.entity, trouble.cause.gist, message, trouble.look, onset_of(trouble, case))


def harm_of(trouble: Trouble, case: Case, *, is_own: bool = False) -> Stated:
    """With `is_own`, its defect is shown beside it and has the details."""
    gists = {
        "outage": said("cluster.harm.unreachable" if trouble.is_latent else "cluster.harm.outage"),
        "rollout": said("cluster.harm.rollout"),
        "partial": said("cluster.harm.partial"),
        "flapping": said("cluster.harm.flapping"),
        "job": said("cluster.harm.job"),
    }
    gist, onset = gists[trouble.extent], onset_of(trouble, case)
    message = gist if is_own else trouble.state
    return stated("unavailable", trouble.entity, gist, message, trouble.look, onset, severity=HARM)


def _event_proof(event: Event, entity: str, view: View, witness: str | None = None) -> Proof:
    kind = event.kind.removeprefix("Former")
    message = said(
        "cluster.event", reason=event.reason, kind=kind, name=event.name, count=event.count, text=event.message
    )
    scope = [] if event.namespace else ["-A"]
    query = view.kubectl(
        event.namespace, "get", "events", *scope, "--field-selector", f"involvedObject.name={event.name}"
    )
    logged = (event.last,) if event.last else ()
    return Proof(
        "holds", entity, "logs", message, query, samples=(event.message,), sample_times=logged, witness=witness
    )


def defect_of(root: Root, questions: list[Question], severity: float, view: View, case: Case) -> Defect:
    trouble, cause = root.trouble, root.trouble.cause
    proofs = [_event_proof(event, trouble.entity, view) for event in cause.events]
    hosts = [trouble.entity, *([trouble.service.name] if trouble.service else [])]
    for effect in root.effects:
        told = [one for one in effect.trouble.cause.events if one.reason == "Unhealthy"]
        told = [one for one in told if effect.source is trouble and any(names(one.message, host) for host in hosts)]
        proofs += [_event_proof(event, trouble.entity, view, effect.trouble.entity) for event in told[:1]]
    shown = telemetry.showing(trouble, view, case)
    proofs += telemetry.proofs_of(shown, trouble.entity, case)
    # A call that is seen to fail settles whether a setting that looks wrong is in use.
    is_settled = trouble.is_latent and bool(shown)
    questions = [*([cause.doubt] if cause.doubt and not is_settled else []), *questions]
    change = _change_behind(trouble, case)
    # Revisions are objects of the cluster too, and so no second kind of source.
    if not proofs and not (change and not change.native.startswith("kubectl")):
        questions.append(_second_source(trouble, view))
    repair = Repair(
        _REPAIRS.get(cause.mechanism or "", "fix_config"), cause.mend, trouble.verify, cause.look or trouble.look
    )
    return Defect(finding_of(trouble, case, severity), cause.mechanism, proofs, change, [repair], questions=questions)


def _second_source(trouble: Trouble, view: View) -> Question:
    if trouble.is_latent:
        return Question(
            trouble.entity,
            said("cluster.doubt.no_witness"),
            said("cluster.doubt.no_witness.next", command=trouble.look),
        )
    return Question(
        trouble.entity, said("cluster.doubt.no_event"), said("cluster.run", command=trouble.cause.look or trouble.look)
    )


def _change_behind(trouble: Trouble, case: Case) -> Change | None:
    """The latest change of the entity, if what it edited is what is wrong."""
    since = case.scope.began if trouble.since is None else trouble.since
    own = [
        c for c in case.seen.changes if c.entity == trouble.entity and since - _CHANGE_LEAD <= c.timestamp <= since + 60
    ]
    is_scaling = trouble.cause.mechanism == "scaled_to_zero"
    for change in [one for one in own if is_scaling or one.kind not in ("scale", "autoscale", "eviction")][-1:]:
        if any(word and word in f"{change.summary}\n{change.diff or ''}" for word in trouble.cause.words):
            return change
    return None
