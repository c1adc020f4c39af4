"""Decide which re-runs to ask for, and what they show.

Running again from a step also runs all later steps again, so success shows only that the fault is not before it.
A step is the source when the run succeeds from there and still fails from the step after.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ops_rca.agent.domain import Readings
from ops_rca.runs.sources import ATTEMPTS, RERUN
from ops_rca_connectors.query import ToolCall

Trial = tuple[int, str]  # a step, and "again" or "corrected"


@dataclass
class Trials:
    steps: int
    outcomes: dict[Trial, list[bool | None]] = field(default_factory=dict)
    trouble: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, steps: int, readings: Readings) -> "Trials":
        trials = cls(steps)
        for reading in readings.values():
            if isinstance(query := reading.query, ToolCall) and query.tool == RERUN:
                outcome = reading.lines[0].message == "succeeded" if reading.lines else None
                trials.outcomes.setdefault((int(query.window.start), dict(query.arguments)["mode"]), []).append(outcome)
                trials.trouble += [gap.reason for gap in reading.gaps]
        return trials

    def always(self, trial: Trial, outcome: bool) -> bool:
        return self.outcomes.get(trial) == [outcome] * len(ATTEMPTS)

    def _always_from(self, outcome: bool) -> list[int]:
        return [step for step, mode in self.outcomes if mode == "again" and self.always((step, mode), outcome)]

    @property
    def cleared(self) -> int:
        """The steps before this one were kept in re-runs that all succeeded. -1 if none did."""
        return max(self._always_from(True), default=-1)

    @property
    def doomed(self) -> int:
        """The first step after those from which every re-run failed."""
        return min((step for step in self._always_from(False) if step > self.cleared), default=self.steps)

    @property
    def decisive(self) -> tuple[Trial, Trial | None] | None:
        """The trial that removed the failure and its control, which is the recorded run itself for the last step."""
        for step, mode in sorted(self.outcomes):
            if mode == "corrected" and self.always((step, mode), True) and self.always((step, "again"), False):
                return (step, mode), (step, "again")
        if self.cleared >= 0 and self.doomed == self.cleared + 1:
            return (self.cleared, "again"), (self.doomed, "again") if self.doomed < self.steps else None
        return None

    def due(self, suspects: Sequence[int], correctable: set[int], first: int) -> list[Trial]:
        """Test the best suspect; failing that, halve the range; if the fault recurs from the start, try corrections."""
        if self.decisive:
            return []
        best = suspects[0]
        wanted = [[(best, "again")]]
        if self.always((best, "again"), True):
            wanted.append([(best + 1, "again")])
        if self.cleared < 0:
            wanted.append([(first, "again")])
            wanted += [[(step, "again"), (step, "corrected")] for step in suspects if step in correctable]
        elif between := [s for s in range(self.cleared + 1, self.doomed) if (s, "again") not in self.outcomes]:
            wanted.append([(between[len(between) // 2], "again")])
        new = ([trial for trial in group if trial not in self.outcomes and trial[0] < self.steps] for group in wanted)
        return next(filter(None, new), [])
