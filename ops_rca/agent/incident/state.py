"""What the loop carries while it diagnoses an incident."""

from ops_rca.agent.settings import Budget
from ops_rca.agent.state import LoopState
from ops_rca.model.finding import Finding, Scope
from ops_rca.model.hypothesis import Hypothesis
from ops_rca.model.incident import Incident


class IncidentState(LoopState):
    incident: Incident
    max_entities: int = Budget().entities
    has_state: bool = False  # whether a source holds the state of devices or of a cluster
    has_traces: bool = False
    scope: Scope | None = None
    scoped: bool = False  # whether the window is final: it has to hold a baseline without the symptom
    findings: list[Finding] = []
    hypotheses: list[Hypothesis] = []
    wanted: dict[str, str] = {}  # entities to read next, each with the reason
