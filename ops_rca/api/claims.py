"""Check somebody else's claim about the cause, or their fix, against a diagnosis."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ops_rca.agent.redaction import Redactor
from ops_rca.agent.run import Progress
from ops_rca.agent.settings import LoopSettings
from ops_rca.api import running
from ops_rca.claims.diffs import read_diff
from ops_rca.claims.domain import ClaimDomain
from ops_rca.claims.review import review_of
from ops_rca.claims.verification import verification_of
from ops_rca.config import Settings
from ops_rca.model.audience import addressing
from ops_rca.model.incident import Incident
from ops_rca.model.judgement import Review, Verification
from ops_rca.model.report import Report
from ops_rca.report.local_times import noting_times
from ops_rca_connectors.base import Connector
from ops_rca_connectors.errors import InputError

MAX_CLAIM_CHARS = 2_000


def verify_claim(
    claim: str,
    incident: Incident,
    connectors: Sequence[Connector],
    settings: Settings | None = None,
    *,
    progress: Progress | None = None,
    locations: Mapping[str, Any] | None = None,
) -> Verification:
    """Say whether a claim, in English or Chinese, is supported, a symptom, refuted or unknown."""
    check_claim(claim)
    settings = settings or Settings()
    text = Redactor.of(settings).text(_encodable(claim).strip())
    domain, report = _diagnosed(text, incident, connectors, settings, progress, locations)
    read, assessment = domain.claim, domain.assessment
    assert read, "the report reads it, if no round did"
    with addressing(report.language):
        checker = domain.checker(assessment)
        return noting_times(lambda: verification_of(text, read, checker, assessment, report), report.times)


def review_diff(
    diff: str,
    incident: Incident,
    connectors: Sequence[Connector],
    settings: Settings | None = None,
    *,
    progress: Progress | None = None,
    locations: Mapping[str, Any] | None = None,
) -> Review:
    """Judge each edit of a unified diff, or of bare `-` and `+` lines."""
    settings = settings or Settings()
    changes = read_diff(Redactor.of(settings).text(_encodable(diff)))
    domain, report = _diagnosed("", incident, connectors, settings, progress, locations)
    with addressing(report.language):
        return noting_times(lambda: review_of(changes, domain.assessment, report), report.times)


def check_claim(claim: str) -> None:
    if not claim.strip():
        raise InputError('the claim is empty; say what you suspect, such as "the database pool is full"')
    if len(claim) > MAX_CLAIM_CHARS:
        raise InputError(
            f"the claim has {len(claim):,} characters; give its conclusion, in at most {MAX_CLAIM_CHARS:,}"
        )


def build_domain(options: Mapping[str, Any], scratch: Path, settings: LoopSettings) -> ClaimDomain:
    model = running.recorded_model(options)
    return ClaimDomain(options["claim"], options["aliases"], model, *running.catalogue_in(scratch))


def _diagnosed(
    claim: str,
    incident: Incident,
    connectors: Sequence[Connector],
    settings: Settings,
    progress: Progress | None,
    locations: Mapping[str, Any] | None,
) -> tuple[ClaimDomain, Report]:
    aliases = {word: entity for entity, words in settings.identity.aliases.items() for word in words}
    model = running.model_of(settings)
    domain = ClaimDomain(claim, aliases, model, settings.roles_files, settings.mechanism_dirs)
    recipe = running.incident_recipe(settings, claim=claim, aliases=aliases, **running.model_options(model))
    # A paused run could not be resumed into an answer, so high-risk calls are refused.
    report = running.investigate(
        incident,
        connectors,
        settings,
        progress=progress,
        domain=domain,
        recipe=recipe.model_copy(update={"module": "claims"}),
        locations=locations,
        can_ask=False,
    )
    return domain, report


def _encodable(text: str) -> str:
    """An argument that is not UTF-8 arrives with surrogates, which no JSON can hold."""
    return text.encode(errors="replace").decode()
