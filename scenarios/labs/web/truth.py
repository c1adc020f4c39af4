"""truth.json: what was done in each window, and what visitors met."""

from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from ops_rca_scenarios.labs.processes import LabError

HARMED_SHARE, UNHARMED_SHARE = 0.05, 0.01


class Harm(BaseModel):
    requests: int
    failed: int
    slow: int

    def __str__(self) -> str:
        return f"of {self.requests} requests, {self.failed} failed and {self.slow} were slow"

    @property
    def share(self) -> float:
        return (self.failed + self.slow) / max(self.requests, 1)


class Window(BaseModel):
    name: str
    fault: str
    culprits: list[str]  # any one of these names is right; none for a healthy window
    quote: str | None  # error text that a good report shows
    entity: str  # where the symptom shows
    injected: datetime
    start: datetime  # when it was noticed
    end: datetime
    before: Harm
    during: Harm

    @property
    def is_proven(self) -> bool:
        """Whether the visitors' record bears the label out."""
        if not self.during.requests or self.before.share >= HARMED_SHARE:
            return False
        return self.during.share >= HARMED_SHARE if self.culprits else self.during.share <= UNHARMED_SHARE


_WINDOWS = TypeAdapter(list[Window])


def write_truth(folder: Path, windows: list[Window]) -> None:
    (folder / "truth.json").write_bytes(_WINDOWS.dump_json(windows, indent=1))


def read_truth(folder: Path) -> list[Window]:
    try:
        return _WINDOWS.validate_json((folder / "truth.json").read_bytes())
    except (OSError, ValidationError):
        raise LabError(f"{folder} is not a finished recording: it has no readable truth.json") from None
