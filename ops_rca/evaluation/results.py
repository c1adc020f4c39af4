"""The grades of a run over scenarios: a stored format, since one run is the baseline of the next."""

from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Literal, Self

from pydantic import BaseModel, ValidationError, computed_field

from ops_rca.model.report import Result, Verdict
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files.text import read_json

# Best first.
Outcome = Literal["right", "partial", "abstained", "overclaimed", "missed", "wrong", "error", "skipped"]


class Grade(BaseModel):
    """A grade that is None does not apply: nothing was expected of it, or no cause was named."""

    name: str
    outcome: Outcome
    passed: bool = False
    problems: list[str] = []
    verdict: Verdict | None = None
    blamed: list[str] = []
    mechanisms: list[str] = []
    cause_rank: int | None = None  # of the true cause among the candidates that stand; 1 is first
    mechanism_right: bool | None = None
    # Recall is the share of `must_cite` that is cited. Precision is the share of the cited checks that match
    # `must_cite`, or are about an entity of the cause or its path.
    evidence_f1: float | None = None
    path_closeness: float | None = None
    action_right: bool | None = None
    queries: int | None = None
    links: list[str] = []
    checks: dict[str, Result] = {}
    regressions: list[str] = []  # against the baseline, if one was given

    @property
    def failed(self) -> bool:
        return not self.passed and self.outcome != "skipped"


class Summary(BaseModel):
    passed: int
    failed: int
    outcomes: dict[Outcome, int]
    evidence_f1: float | None
    path_closeness: float | None
    queries: float | None


class Results(BaseModel):
    schema_version: Literal[1] = 1
    scenarios: list[Grade]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> Summary:
        def mean(field: str) -> float | None:
            values = [value for grade in self.scenarios if (value := getattr(grade, field)) is not None]
            return round(fmean(values), 3) if values else None

        return Summary(
            passed=sum(grade.passed for grade in self.scenarios),
            failed=sum(grade.failed for grade in self.scenarios),
            outcomes=dict(Counter(grade.outcome for grade in self.scenarios).most_common()),
            evidence_f1=mean("evidence_f1"),
            path_closeness=mean("path_closeness"),
            queries=mean("queries"),
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.model_validate(read_json(path))
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"])) or "the top level"
            raise InputError(
                f"{path}: not the output of `ops-rca eval --format json` ({place}: {problem['msg']})"
            ) from error
