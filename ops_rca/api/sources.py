"""Turn settings into connectors. A source's libraries are imported only when it is used."""

from collections.abc import Iterable, Sequence
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ops_rca.agent import guard
from ops_rca.agent.live import LiveWorld
from ops_rca.agent.state import LoopState, PlannedQuery
from ops_rca.config import Settings
from ops_rca.config.times import parse_time
from ops_rca_connectors import files, registry
from ops_rca_connectors.background import in_background
from ops_rca_connectors.base import Connector
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.links import InGrafana
from ops_rca_connectors.openers import Opening
from ops_rca_connectors.query import Inventory, Neighbours, Query, States, TraceSample, Window
from ops_rca_connectors.reading import Reading
from ops_rca_connectors.router import Router, is_local

LOOKUP_SECONDS = 8.0


def open_sources(settings: Settings, entity: str | None = None, around: object = None) -> list[Connector]:
    """Files are read now; no server is asked yet. Open them anew for each diagnosis, and `close_sources` after it.

    `entity` helps to pick, among the fields of an export, the one that names entities. `around` is a time of the
    incident, as it was given, and helps to read the files' dates.
    """
    settings = settings.with_secrets()
    options = replace(read_options(settings), entities=frozenset([entity] if entity else ()))
    with suppress(InputError):  # a bad time is refused when the window is chosen
        options = replace(options, near=parse_time(str(around), zone=settings.zone, day_first=settings.day_first))
    opening = Opening(options, known_entities)
    connectors, servers = opening.connectors, list[Connector]()
    for source in registry.configured(settings):
        given = getattr(settings, source.name)
        if isinstance(given, InGrafana) and settings.grafana and not given.grafana_url:
            given = given.model_copy(update={"grafana_url": settings.grafana.url})
        connectors += (opened := source.open(given, opening))
        servers += opened if source.is_telemetry_server and source.kind != "traces" else []
        # Names and topology are looked up before and beside the guard, so a contradiction must stop here.
        for one in opened:
            if barred := ", ".join(guard.forbidden_indices(settings.guard, one)):
                key = "span_index" if one.kind == "traces" else "index"
                raise InputError(f"guard.indices does not permit {barred}: set {source.name}.{key} to match it")
    if servers and not settings.topology:
        from ops_rca_connectors.topology.connector import DerivedTopology

        connectors.append(DerivedTopology.of(servers))
    if settings.plugins:
        from ops_rca_connectors.plugins import open_plugin

        connectors += [each for name, options in settings.plugins.items() for each in open_plugin(name, options)]
    return list(connectors)


def without_absent(connectors: Sequence[Connector]) -> list[Connector]:
    """Less the sources that nobody asked for and that hold nothing, as the spans of a server that has only logs.

    One is also left out beside another source of its kind, since the two would count the same requests twice.
    """
    optional: list[Any] = [one for one in connectors if getattr(one, "is_optional", False)]
    given = {one.kind for one in connectors if one not in optional}
    asked = [one for one in optional if one.kind not in given]
    answers = in_background(lambda one: one.is_there(), asked, len(asked))
    done = wait(answers, LOOKUP_SECONDS).done
    # If the server is in trouble, the source that was asked for says so.
    there = [one for one, it in zip(asked, answers, strict=True) if it in done and not it.exception() and it.result()]
    return [one for one in connectors if one not in optional or one in there]


def close_sources(connectors: Iterable[Connector]) -> None:
    for connector in connectors:
        if close := getattr(connector, "close", None):
            close()


def read_options(settings: Settings) -> "files.ReadOptions":
    return files.ReadOptions(
        timezone=settings.timezone, day_first=settings.day_first, year=settings.year, identity=settings.identity
    )


def known_entities(connectors: Sequence[Connector], window: Window) -> list[str]:
    """The names that metrics, logs, traces, state and topology files use. A source that is down or slow adds none."""
    declared = [each for each in connectors if each.kind != "topology" or is_local(each)]
    queries: list[Query] = [
        Inventory(window=window, of="metrics"),
        Inventory(window=window, of="logs"),
        TraceSample(window=window, limit=0),
        States(window=window),
        Neighbours(window=window),
    ]
    readings = Router(declared, source_seconds=LOOKUP_SECONDS).read_all(queries)
    names = {name for reading in readings for name in reading.entities}
    return sorted(names | {name for edge in readings[-1].edges for name in (edge.source, edge.target)})


def read_guarded(connectors: Sequence[Connector], settings: Settings, queries: Sequence[Query]) -> list[Reading]:
    """Read outside a diagnosis under the same rules: the guard, the budgets and redaction."""
    world = LiveWorld(connectors, settings)
    planned = [PlannedQuery(query=query, purpose="survey", expected="", reason="") for query in queries]
    state = LoopState(run_id="", planned=planned)
    return world.read(state.model_copy(update={"rulings": world.rule(state)}))
