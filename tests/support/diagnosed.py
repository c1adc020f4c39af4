"""Simulated incidents, diagnosed once, so that many claims, fixes and lies can be held against each."""

from dataclasses import dataclass
from pathlib import Path

import yaml

import ops_rca_scenarios as scenarios
from ops_rca.api.diagnosis import prepare
from ops_rca.api.running import investigate
from ops_rca.claims import places
from ops_rca.claims.diffs import read_diff
from ops_rca.claims.domain import ClaimDomain
from ops_rca.claims.reading import read_claim
from ops_rca.claims.review import review_of
from ops_rca.claims.verification import verification_of
from ops_rca.model.report import Report
from ops_rca_scenarios.perturb import Perturbation, perturb


@dataclass
class Diagnosed:
    bundle: Path
    culprits: list
    domain: ClaimDomain
    report: Report

    @property
    def assessment(self):
        return self.domain.assessment

    def entity(self, kind):
        case = self.assessment.case
        return next(entity for entity in places.related(case) if places.is_a(kind, entity, case))

    def verify(self, text):
        claim = read_claim(text, self.domain.topics, places.known_entities(self.assessment.case))
        return verification_of(text, claim, self.domain.checker(self.assessment), self.assessment, self.report)

    def review(self, diff):
        return review_of(read_diff(diff), self.assessment, self.report).edits


def diagnosed(name, folder, seed=1, damage=None):
    """`damage` is a kind of perturbation, done at the culprit, or `no_changes`."""
    bundle = scenarios.simulate(name, seed, folder)
    causes = yaml.safe_load((bundle / "expect.yaml").read_text()).get("causes") or []
    culprits = [entity for cause in causes for entity in cause["entity"]]
    if damage == "no_changes":
        (bundle / "changes.jsonl").unlink(missing_ok=True)
    elif damage and culprits:
        perturb(bundle, Perturbation(damage, culprits[0]))
    return diagnosed_bundle(bundle, culprits)


def diagnosed_bundle(bundle, culprits):
    domain = ClaimDomain()
    return Diagnosed(bundle, culprits, domain, investigate(*prepare(bundle=bundle), domain=domain, journal=False))
