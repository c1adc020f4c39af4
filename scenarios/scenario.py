"""What every simulated scenario has."""

from collections.abc import Callable
from dataclasses import dataclass

from ops_rca_scenarios.recording import Recording
from ops_rca_scenarios.truth import Truth


@dataclass(frozen=True)
class Scenario:
    name: str
    description: str
    symptom: str
    twin: str  # a scenario with the same symptom and another cause
    run: Callable[[int], tuple[Recording, Truth]]  # from a seed
