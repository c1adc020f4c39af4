"""Diagnose each bundle that a seeded lab recorded, and mark the reports against its `truth.json`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from ops_rca.api.diagnosis import diagnose
from ops_rca.config import Settings
from ops_rca.model.report import Report
from ops_rca.render.outline import outline_of
from ops_rca.render.safe import plain
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files.text import read_text


class Truth(BaseModel):
    fault: str
    root_cause_entities: list[str] = []  # any of them is right; none, for a healthy window
    mechanisms: list[str] | None = None


@dataclass(frozen=True)
class Result:
    name: str
    truth: Truth
    report: Report

    @property
    def confirmed_wrongly(self) -> bool:
        return any(cause.entity not in self.truth.root_cause_entities for cause in self.report.root_causes)

    @property
    def is_right(self) -> bool:
        """The culprit is first, with its mechanism where the lab names one; or a healthy window is quiet."""
        truth = self.truth
        if not truth.root_cause_entities:
            return self.report.verdict == "no_incident"
        first = next((one for one in self.report.candidates if one.status != "refuted"), None)
        is_named = first is not None and (truth.mechanisms is None or first.mechanism in truth.mechanisms)
        return first is not None and first.entity in truth.root_cause_entities and is_named

    def __str__(self) -> str:
        mark = "WRONG" if self.confirmed_wrongly else "ok" if self.is_right else "MISSED"
        culprit = " or ".join(self.truth.root_cause_entities) or "healthy"
        lines = [f"{mark:6} {self.name}", f"  truth   {culprit}: {self.truth.fault}"]
        return "\n".join(map(plain, [*lines, f"  report  {outline_of(self.report).title}"]))


def diagnosed(folder: Path) -> Iterator[Result]:
    path = folder / "truth.json"
    try:
        truths = TypeAdapter(dict[str, Truth]).validate_json(read_text(path))
    except ValidationError:
        raise InputError(f"{path}: is not the truth of a lab's recording") from None
    for name, truth in truths.items():
        # Default settings: the user's sources and logins have no business here.
        yield Result(name, truth, diagnose(bundle=folder / Path(name).name, config=Settings()))


def totals(results: Sequence[Result], aim: float) -> tuple[str, bool]:
    """The summary, and whether that share of the culprits is first, with none wrongly confirmed and no false alarm."""
    faults = [result for result in results if result.truth.root_cause_entities]
    healthy = [result for result in results if not result.truth.root_cause_entities]
    first, quiet = (sum(result.is_right for result in group) for group in (faults, healthy))
    wrong = sum(result.confirmed_wrongly for result in results)
    confirmed = sum(bool(result.report.root_causes) and not result.confirmed_wrongly for result in faults)
    rows = {
        "Culprit first": f"{first} of {len(faults)}",
        "Confirmed rightly": f"{confirmed} of {len(faults)}",
        "Confirmed wrongly": f"{wrong} of {len(results)}",
        "Healthy windows quiet": f"{quiet} of {len(healthy)}",
    }
    passed = bool(results) and first >= aim * len(faults) and not wrong and quiet == len(healthy)
    return "\n".join(f"{name:30}{value}" for name, value in rows.items()), passed
