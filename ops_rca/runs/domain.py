"""A failed agent run as a domain of the loop."""

from pydantic import Field

from ops_rca.agent.domain import Readings, Update
from ops_rca.agent.llm import Model
from ops_rca.agent.state import Decision, LoopState, PlannedQuery
from ops_rca.model.report import Report, Unknown
from ops_rca.runs.counterfactual import Trial, Trials
from ops_rca.runs.features import Analysis, analyse
from ops_rca.runs.ranker import Ranker
from ops_rca.runs.reporting import Proposal, build_report
from ops_rca.runs.search import search
from ops_rca.runs.sources import ATTEMPTS, read_query, rerun_query, run_from
from ops_rca_connectors.reading import Reading


class RunState(LoopState):
    steps: int
    weights: dict[str, float]
    can_rerun: bool = False
    suspects: list[tuple[int, float]] = Field([])  # steps and their shares of the suspicion, best first
    proposal: Proposal | None = None
    due: list[Trial] = Field([])


class RunDomain:
    state_type = RunState

    def __init__(self, model: Model | None = None) -> None:
        self._model = model
        self._analysed: tuple[Reading, Analysis] | None = None

    def _analysis(self, state: RunState, readings: Readings) -> Analysis | None:
        reading = readings.get(read_query(state.steps).key)
        if reading is None or reading.status != "complete":
            return None
        if self._analysed is None or self._analysed[0] is not reading:
            self._analysed = reading, analyse(run_from(reading))
        return self._analysed[1]

    def scope(self, state: RunState, readings: Readings) -> Update:
        return {}

    def plan(self, state: RunState, readings: Readings) -> list[PlannedQuery]:
        read = PlannedQuery(
            query=read_query(state.steps),
            purpose=f"read the run's {state.steps} steps",
            expected="what each agent said, called and was told",
            reason="any step may be the source",
        )
        reruns = [
            PlannedQuery(
                query=rerun_query(step, mode, attempt),
                purpose=f"run {'with a correction ' if mode == 'corrected' else 'again '}from step {step}",
                expected="success, unless the fault lies before that step or recurs",
                reason="a source is shown by the failure going with it",
            )
            for step, mode in state.due
            for attempt in ATTEMPTS
        ]
        return reruns or [read]

    def judge(self, state: RunState, readings: Readings) -> Update:
        if state.suspects or not (analysis := self._analysis(state, readings)):
            return {}
        found = f"{len(analysis.signs)} signs and {analysis.dependencies.graph.number_of_edges()} dependencies"
        return {"decisions": [Decision(node="judge", decision=f"found {found}", reason="every step was read")]}

    def hypothesize(self, state: RunState, readings: Readings) -> Update:
        if state.suspects or not (analysis := self._analysis(state, readings)):
            return {}
        suspects = Ranker(weights=state.weights).rank(analysis.features)
        best = suspects[0][0]
        agent = analysis.dependencies.run.owner(best)
        lead = Decision(node="hypothesize", decision=f"suspect step {best}", reason="it ranks first", entity=agent)
        update: Update = {"suspects": suspects, "decisions": [lead]}
        if self._model:
            read = search(self._model, analysis.dependencies, [step for step, _ in suspects], state.spent)
            update |= {"proposal": read.proposal, "spent": read.spent, "notes": [*state.notes, *read.notes]}
        return update

    def challenge(self, state: RunState, readings: Readings) -> Update:
        due: list[Trial] = []
        if state.can_rerun and (analysis := self._analysis(state, readings)):
            suspects = [*([state.proposal.step] if state.proposal else []), *(step for step, _ in state.suspects)]
            correctable = {sign.step for sign in analysis.signs if sign.correction}
            steps = analysis.dependencies.run.steps
            first = next((index for index, step in enumerate(steps) if step.role == "assistant"), 0)
            due = Trials.read(state.steps, readings).due(suspects, correctable, first)
        return {"due": due, "go_on": bool(due)}

    def report(self, state: RunState, readings: Readings) -> Report:
        if analysis := self._analysis(state, readings):
            return build_report(analysis, state.suspects, state.proposal, Trials.read(state.steps, readings))
        reasons = "; ".join(gap.reason for reading in readings.values() for gap in reading.gaps)
        unread = Unknown(entity=None, summary=reasons, next_step="Permit it under [guard] in ops-rca.toml.")
        return Report(verdict="unknown", headline="The run could not be read in full.", unknowns=[unread])
