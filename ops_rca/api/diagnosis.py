"""From a question and the whereabouts of the telemetry to a report."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ops_rca.api import running
from ops_rca.api.sources import close_sources, known_entities, open_sources, read_options, without_absent
from ops_rca.api.window import Moment, Period, choose_period
from ops_rca.config import Settings, load_settings
from ops_rca.config.layer import anchored
from ops_rca.config.request import named_entities, similar_entities
from ops_rca.model.audience import Language, addressing
from ops_rca.model.incident import Incident
from ops_rca.model.report import Report
from ops_rca.report.phrases import phrase
from ops_rca_connectors import files, registry
from ops_rca_connectors.base import Connector
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files.text import PathName
from ops_rca_connectors.router import is_local

Paths = PathName | Sequence[PathName]
Progress = Callable[[str], None]

NO_SOURCE = (
    f"no metrics or logs to read, and no traces or state: give --bundle DIR, "
    f"{registry.ways_to_give(*registry.SUFFICIENT)}. "
    "`ops-rca init` saves the URLs, and `ops-rca demo` needs nothing."
)


@dataclass(frozen=True)
class Case:
    """An incident with its open sources."""

    incident: Incident
    connectors: list[Connector]
    settings: Settings
    notes: list[str]  # what was assumed on the user's behalf
    locations: dict[str, Any]  # keywords that open the same sources again; no secrets
    seconds: float  # spent on opening it


def diagnose(
    text: str | None = None,
    *,
    bundle: PathName | None = None,
    entity: str | None = None,
    namespace: str | None = None,
    start: Moment | None = None,
    end: Moment | None = None,
    prometheus: str | None = None,
    elasticsearch: str | None = None,
    loki: str | None = None,
    jaeger: str | None = None,
    tempo: str | None = None,
    metrics: Paths | None = None,
    logs: Paths | None = None,
    traces: Paths | None = None,
    changes: Paths | None = None,
    topology: Paths | None = None,
    kubernetes: PathName | None = None,
    devices: PathName | None = None,
    language: Language | None = None,
    timezone: str | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    year: int | None = None,
    model: str | None = None,
    config: PathName | Settings | None = None,
    progress: Progress | None = None,
) -> Report:
    """Find the cause of an incident. The keywords are the flags of `ops-rca diagnose`.

    Whatever the verdict, and whichever source is down, the result is a report. Bad input or configuration raises
    `InputError`. `progress` is called with one line of text at each step. The report's sentences are in `language`,
    and its times are in UTC whatever `timezone` is.
    """
    keywords = dict(locals())
    running.warm_up()
    case = open_case(**keywords)
    try:
        return run_case(case, progress)
    finally:
        close_sources(case.connectors)


def prepare(text: str | None = None, **keywords: Any) -> tuple[Incident, list[Connector], Settings]:
    """What `diagnose` does before it investigates, with the same keywords."""
    case = open_case(text, **keywords)
    return case.incident, case.connectors, case.settings


def run_case(case: Case, progress: Progress | None = None, **options: Any) -> Report:
    """`options` are further keywords of `investigate`."""
    settings = case.settings
    if not all(map(is_local, case.connectors)):
        # Waiting for a stalled server while the case was opened counts against the time budget too.
        left = max(settings.budget.seconds - int(case.seconds), settings.budget.seconds / 2)
        settings = settings.model_copy(update={"budget": settings.budget.model_copy(update={"seconds": left})})
    return running.investigate(
        case.incident,
        case.connectors,
        settings,
        progress=progress,
        locations=case.locations,
        notes=case.notes,
        **options,
    )


def open_case(
    text: str | None = None,
    *,
    bundle: PathName | None = None,
    entity: str | None = None,
    namespace: str | None = None,
    start: Moment | None = None,
    end: Moment | None = None,
    config: PathName | Settings | None = None,
    progress: Progress | None = None,
    **flags: Any,
) -> Case:
    began = time.monotonic()
    text, entity = (text or "").strip(), (entity or "").strip() or None
    settings = load_settings(config, **flags, **({"identity": {"namespace": namespace}} if namespace else {}))
    recorded = None
    if bundle is not None:
        registry.refuse_beside_bundle(flags)
        recorded = files.open_bundle(bundle, read_options(settings))
    else:
        settings = settings.with_secrets()  # so that redaction knows them, should a log line quote one
    connectors = list(recorded.connectors) if recorded else open_sources(settings, entity, start or end)
    try:
        connectors = without_absent(connectors)
        if not any(connector.kind in registry.SUFFICIENT for connector in connectors):
            raise InputError(NO_SOURCE)
        period, notes = choose_period(
            text, start, end, connectors, settings, Period(recorded.start, recorded.end) if recorded else None
        )
        if recorded and recorded.entity and not entity:
            entity = recorded.entity
        else:
            entity = entity or _entity_in(text, period, connectors, settings, notes)
            if entity and (recorded or not registry.has_telemetry_server(settings)):
                entity = _as_files_spell_it(entity, period, connectors, settings, notes)
            elif entity:
                entity, connectors, settings = _as_servers_spell_it(entity, period, connectors, settings, notes)
    except BaseException:
        close_sources(connectors)
        raise
    if progress:
        with addressing(settings.language, settings.zone):
            for note in notes:
                progress(phrase(note))
    title = text or (recorded.title if recorded else f"Incident on {entity}" if entity else "Incident")
    incident = Incident(title=title, start=period.start, end=period.end, entity=entity)
    locations = _locations(settings, bundle, {**flags, "namespace": namespace})
    return Case(incident, connectors, settings, notes, locations, time.monotonic() - began)


def _entity_in(
    text: str, period: Period, connectors: Sequence[Connector], settings: Settings, notes: list[str]
) -> str | None:
    if not text:
        return None
    known = known_entities(connectors, period.widened())
    aliases = {word: entity for entity, words in settings.identity.aliases.items() for word in (entity, *words)}
    named = named_entities(text, known, aliases)
    if len(named) == 1:
        notes.append(f"Entity: {named[0]}, from the question.")
    elif named:
        notes.append(
            f"The question names {', '.join(named[:5])}; the first is taken as the symptom's. Else give --entity."
        )
    else:
        similar = similar_entities(text, known)
        hint = f" For {' or '.join(similar[:3])}, give --entity." if similar else ""
        notes.append(f"The question names no known entity, so all are searched.{hint}")
    return named[0] if named else None


def _as_files_spell_it(
    name: str, period: Period, connectors: Sequence[Connector], settings: Settings, notes: list[str]
) -> str:
    known = known_entities(connectors, period.widened())
    if name in known:
        return name
    if found := settings.identity.match(name, known):
        notes.append(f"{name} is read as {found}.")
        return found
    similar = similar_entities(name, known)
    notes.append(
        f"No metrics or logs are named {name}." + (f" Did you mean {' or '.join(similar[:3])}?" if similar else "")
    )
    return name


def _as_servers_spell_it(
    name: str, period: Period, connectors: list[Connector], settings: Settings, notes: list[str]
) -> tuple[str, list[Connector], Settings]:
    from ops_rca_connectors.resolve import resolve

    resolution = resolve(name, period.widened(), connectors, settings.identity)
    if resolution.note:
        notes.append(resolution.note)
    if resolution.identity != settings.identity:
        close_sources(connectors)
        settings = settings.model_copy(update={"identity": resolution.identity})
        present = {one.name for one in connectors}
        connectors = [one for one in open_sources(settings, resolution.entity, period.start) if one.name in present]
    return resolution.entity, connectors, settings


def _locations(settings: Settings, bundle: PathName | None, flags: dict[str, Any]) -> dict[str, Any]:
    locations: dict[str, Any] = {name: value for name, value in flags.items() if value and isinstance(value, str | int)}
    for name in registry.FLAGS:
        if flags.get(name):
            locations[name] = _location(getattr(settings, registry.as_setting(name, flags[name])[0]))
    paths = {"bundle": bundle, "config": settings.path}
    return locations | {name: str(Path(path).absolute()) for name, path in paths.items() if path is not None}


def _location(setting: Any) -> str | list[str]:
    """A source's setting as its flag would give it from any folder, and with no login."""
    if isinstance(setting, tuple):
        return [str(anchored(path, Path.cwd())) for path in setting]
    if isinstance(setting, Path):
        return str(setting.absolute())
    main = next(value for key in ("url", "file", "context") if (value := getattr(setting, key, None)))
    return main if isinstance(main, str) else _location(main)
