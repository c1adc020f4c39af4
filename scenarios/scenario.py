"""What every simulated scenario has."""

from collections.abc import Callable
from dataclasses import dataclass

from scenarios.recording import Recording
from scenarios.truth import Truth


@dataclass(frozen=True)
class Scenario:
    name: str
    description: str
    symptom: str
    twin: str  # a scenario with the same symptom and another cause
    run: Callable[[int], tuple[Recording, Truth]]  # from a seed
