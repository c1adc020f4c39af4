"""Run a diagnosis's evidence again on the sources as they are now, to see whether the fix worked."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ops_rca.agent.incident import recheck as evidence_again
from ops_rca.agent.journal import Journal
from ops_rca.agent.recovery import Recheck, judge_recovery, parts_of
from ops_rca.api.diagnosis import NO_SOURCE, open_case
from ops_rca.api.recorded_runs import RunName, language_for, open_run, recorded_catalogue, source_keywords
from ops_rca.api.sources import close_sources, read_guarded
from ops_rca.api.window import LIVE_DEFAULT
from ops_rca.config import Settings, load_settings
from ops_rca.model.audience import addressing
from ops_rca.model.report import Report
from ops_rca_connectors import registry
from ops_rca_connectors.base import Connector
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.query import Query, Window
from ops_rca_connectors.reading import Reading


def recheck(
    run: RunName, settings: Settings | None = None, connectors: Sequence[Connector] | None = None, **flags: Any
) -> Recheck:
    """`flags` are keywords of `diagnose`, for another window or other sources. Open `connectors` are read up to now."""
    journal = open_run(run, settings or load_settings(flags.get("config")))
    incident = journal.report.incident
    if incident is None:
        raise InputError(f"run {journal.header.run_id} is about an agent run, which has no live sources")
    if connectors is not None:
        now = datetime.now(UTC)
        return _recheck(journal, connectors, settings or load_settings(), now - LIVE_DEFAULT, now)
    # A bundle is a recording of the past, so it is never read again unasked.
    replaced = ("bundle", *registry.FLAGS) if flags.get("bundle") else ("bundle",)
    recorded = {name: value for name, value in source_keywords(journal, settings).items() if name not in replaced}
    try:
        case = open_case(entity=incident.entity, **(recorded | flags))
    except InputError as error:
        if str(error) != NO_SOURCE:
            raise
        raise InputError(
            f"run {journal.header.run_id} has no live source to ask again: give later data with --bundle DIR, "
            f"{registry.ways_to_give(*registry.TELEMETRY)}"
        ) from None
    try:
        return _recheck(journal, case.connectors, case.settings, case.incident.start, case.incident.end)
    finally:
        close_sources(case.connectors)


def recheck_report(report: Report, connectors: Sequence[Connector], settings: Settings) -> Recheck:
    """The same up to now, for a report whose journal may be on another host, and so with today's role files."""
    now = datetime.now(UTC)
    with addressing(settings.language, UTC):
        return _measure(report, settings.roles_files, connectors, settings, now - LIVE_DEFAULT, now)


def _recheck(
    journal: Journal, connectors: Sequence[Connector], settings: Settings, start: datetime, end: datetime
) -> Recheck:
    with recorded_catalogue(journal) as (roles_files, _):
        return _measure(journal.report, roles_files, connectors, settings, start, end)


def _measure(
    report: Report,
    roles_files: Sequence[Path],
    connectors: Sequence[Connector],
    settings: Settings,
    start: datetime,
    end: datetime,
) -> Recheck:
    window = Window(start=start.timestamp(), end=end.timestamp())
    readings: list[Reading] = []

    def read(queries: list[Query]) -> list[Reading]:
        readings.extend(answers := read_guarded(connectors, settings, queries))
        return answers

    parts = parts_of(report)
    relevant = report.model_copy(update={"evidence": [one for one in report.evidence if one.id in parts]})
    with addressing(language_for(report, settings), UTC):
        return judge_recovery(report, window, evidence_again(relevant, window, read, roles_files), readings)
