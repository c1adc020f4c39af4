"""The ranking's weights, the reasoning's thresholds and the propagation table, as loaded from their files."""

from typing import Literal

from ops_rca.knowledge.files import HERE, load_shipped
from ops_rca.model.finding import Nature
from ops_rca_connectors.query import Frozen

EdgeKind = Literal["calls", "runs_on", "link", "feeds"]


class Thresholds(Frozen):
    """weights.yaml says what each one is."""

    slack: float
    skew: float
    change_lead: float
    change_lead_steps: float
    rollout: float
    lead: float
    felt_delay: float
    timeout: float
    fan_out: float
    queueing: float
    reach: float
    grave: float
    felt: float
    harmed: float
    lasts: float
    weak: float
    own_lines: float
    faint: float
    plain_errors: float
    most: float
    rival_share: float
    rival_score: float
    clear_lead: float
    suspect: float
    idle_port: float
    standby: float
    well_below: float
    probes_pass: float
    probes_differ: float
    frame_header: float


class _Weights(Frozen):
    version: Literal[1]
    terms: dict[str, float]
    thresholds: Thresholds


class _Propagation(Frozen):
    version: Literal[1]
    edges: dict[EdgeKind, dict[Nature, tuple[Nature, ...]]]


_WEIGHTS = load_shipped(HERE / "weights.yaml", _Weights)
WEIGHTS, LIMITS = _WEIGHTS.terms, _WEIGHTS.thresholds
CROSSES = load_shipped(HERE / "propagation.yaml", _Propagation).edges
