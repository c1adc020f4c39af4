"""Get back from a journal to what its run was made of: settings, domain and sources."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ops_rca.agent.domain import Domain
from ops_rca.agent.journal import Journal, JournalStore
from ops_rca.agent.run import Progress
from ops_rca.agent.settings import LoopSettings
from ops_rca.api.running import catalogue_in, rebuild_domain
from ops_rca.config import Settings, load_settings
from ops_rca.model.audience import Language
from ops_rca.model.report import Report
from ops_rca_connectors.base import Connector
from ops_rca_connectors.errors import InputError

RunName = str | Path  # an id, its start or end, `last`, or the `Path` of a journal's folder


def open_run(run: RunName, settings: LoopSettings | None = None) -> Journal:
    return JournalStore((settings or load_settings()).data_dir).find(run)


def domain_of(journal: Journal, scratch: Path, settings: LoopSettings) -> Domain[Any]:
    if journal.setup.recipe is None:
        raise InputError(f"run {journal.header.run_id} used a domain of its caller's own, which cannot be rebuilt")
    return rebuild_domain(journal.setup.recipe, scratch, settings)


@contextmanager
def recorded_catalogue(journal: Journal) -> Iterator[tuple[list[Path], list[Path]]]:
    """The user's role files and mechanism folders, as they were at the time of the run."""
    with tempfile.TemporaryDirectory() as scratch:
        if journal.setup.recipe:
            journal.setup.recipe.unpack(Path(scratch))
        yield catalogue_in(Path(scratch))


def recorded_mechanisms(journal: Journal) -> dict[str, Sequence[str]]:
    """The mechanisms that the run could name, each with the roles that are its signs."""
    from ops_rca.knowledge.catalogue import load_mechanisms
    from ops_rca.knowledge.roles import Roles

    with recorded_catalogue(journal) as (roles_files, folders):
        return {mechanism.name: mechanism.signs for mechanism in load_mechanisms(Roles.load(roles_files), folders)}


def language_for(report: Report | None, settings: LoopSettings | None) -> Language:
    """The one that is set, or else the run's own."""
    if settings and "language" in settings.model_fields_set:
        return settings.language
    return report.language if report else "en"


def settings_of(journal: Journal) -> Settings:
    """Today's content of the settings file that the run used."""
    return load_settings(journal.setup.locations.get("config"))


def source_keywords(journal: Journal, settings: LoopSettings | None) -> dict[str, Any]:
    """Keywords for `prepare`. The journal says where the sources are; credentials come from today's settings."""
    return journal.setup.locations | ({"config": settings} if isinstance(settings, Settings) else {})


@contextmanager
def reopened_sources(journal: Journal, settings: LoopSettings, progress: Progress | None) -> Iterator[list[Connector]]:
    """The run's sources, or none if they are gone: the readings that it made are in the journal."""
    from ops_rca.api.diagnosis import prepare
    from ops_rca.api.sources import close_sources

    connectors: list[Connector] = []
    if incident := journal.report.incident:
        try:
            _, connectors, _ = prepare(
                entity=incident.entity, start=incident.start, end=incident.end, **source_keywords(journal, settings)
            )
        except InputError as error:
            if progress:
                progress(f"Going on without the run's sources: {error}")
    try:
        yield connectors
    finally:
        close_sources(connectors)
