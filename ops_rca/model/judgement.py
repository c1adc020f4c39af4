"""Answers about somebody else's claim or fix."""

from typing import Literal

from ops_rca.model.audience import Language, Times
from ops_rca.model.report import Evidence, Part, Spent, Unknown, Verdict

Bearing = Literal["supports", "rules_out", "undecided"]


class Verification(Part):
    schema_version: int = 1
    run_id: str | None = None
    language: Language = "en"
    claim: str
    read_as: str
    result: Literal["supported", "symptom", "refuted", "unknown"]
    summary: str
    cause: str | None = None  # for `symptom`, the entity whose effect it is
    evidence: list[Evidence] = []
    # What each piece means for the claim. Its result cannot say: a check that would have refuted the claim may fail.
    bearings: dict[str, Bearing] = {}
    unknowns: list[Unknown] = []
    notes: list[str] = []
    spent: Spent = Spent()
    times: Times | None = None


class Edit(Part):
    text: str
    result: Literal["addresses_cause", "masks_symptom", "silences_alert", "unrelated", "unknown"]
    reason: str


class Review(Part):
    schema_version: int = 1
    run_id: str | None = None
    language: Language = "en"
    verdict: Verdict
    headline: str
    edits: list[Edit]
    notes: list[str] = []
    spent: Spent = Spent()
    times: Times | None = None
