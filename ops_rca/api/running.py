"""Run the state machine over open connectors."""

import importlib
import os
import secrets
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from ops_rca.agent.domain import Domain
from ops_rca.agent.journal import Header, JournalStore, JournalWriter, Recipe
from ops_rca.agent.journal.format import ENGINE, Setup
from ops_rca.agent.live import LiveWorld
from ops_rca.agent.llm import Limits, Model
from ops_rca.agent.redaction import Redactor
from ops_rca.agent.run import Progress, Run
from ops_rca.agent.session import conduct
from ops_rca.agent.settings import LoopSettings
from ops_rca.agent.state import LoopState
from ops_rca.model.incident import Incident
from ops_rca.model.report import Report
from ops_rca_connectors.base import Connector
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.reading import Reading


@cache
def warm_up() -> None:
    """Load LangGraph and the catalogue in the background, while the caller reads files or waits for a server."""

    def load() -> None:
        with suppress(Exception):  # the import is made again where it is needed, and reports its trouble there
            importlib.import_module("polars")  # first, since no file can be read without it
            importlib.import_module("ops_rca.agent.machine")
            roles = importlib.import_module("ops_rca.agent.incident").IncidentDomain().roles
            # What matches no rule has every pattern compiled.
            roles.of_log("", None), roles.of_series("", {}), roles.of_setting("")

    threading.Thread(target=load, name="ops-rca-import").start()


def new_run_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(3)}"


def investigate(
    incident: Incident,
    connectors: Sequence[Connector],
    settings: LoopSettings | None = None,
    *,
    run_id: str | None = None,
    progress: Progress | None = None,
    journal: bool = True,
    domain: Domain[Any] | None = None,
    state: LoopState | None = None,
    notes: Sequence[str] = (),
    recipe: Recipe | None = None,
    locations: Mapping[str, Any] | None = None,
    can_ask: bool | None = None,
    store: dict[str, Reading] | None = None,
) -> Report:
    """Diagnose an incident. `domain` and `state` replace the standard ones; see `run_domain` for the rest."""
    settings = settings or LoopSettings()
    if domain is None:
        model = model_of(settings)
        domain = _incident_domain(settings.roles_files, settings.mechanism_dirs, model)
        recipe = incident_recipe(settings, **model_options(model))
    state = state or domain.state_type(
        run_id=run_id or new_run_id(), incident=incident, notes=list(notes), max_entities=settings.budget.entities
    )
    kinds = {connector.kind for connector in connectors}
    state = state.model_copy(update={f"has_{kind}": True for kind in ("state", "traces") if kind in kinds})
    return run_domain(
        domain,
        state,
        connectors,
        settings,
        progress=progress,
        journal=journal,
        recipe=recipe,
        locations=locations,
        can_ask=can_ask,
        store=store,
    )


def run_domain(
    domain: Domain[Any],
    state: LoopState,
    connectors: Sequence[Connector],
    settings: LoopSettings | None = None,
    *,
    progress: Progress | None = None,
    journal: bool = True,
    title: str = "",
    recipe: Recipe | None = None,
    locations: Mapping[str, Any] | None = None,
    can_ask: bool | None = None,
    store: dict[str, Reading] | None = None,
) -> Report:
    """Run any domain to its report.

    `recipe` rebuilds the domain for a replay or a resume, and `locations` are the keywords with which `prepare` opens
    the sources again. If `can_ask`, a high-risk call pauses the run and the report so far is returned. `store` is
    filled with the redacted readings.
    """
    settings = settings or LoopSettings()
    redactor = Redactor.of(settings)
    given = state.model_dump(mode="json", include=state.model_fields_set)
    if (first := redactor.data(given)) is not given:
        state = type(state).model_validate(first)
    writer = None
    if journal and settings.journal.enabled:
        incident: Incident | None = getattr(state, "incident", None)
        header = Header(
            engine=ENGINE,
            run_id=state.run_id,
            started=datetime.now(UTC),
            title=redactor.text(title) or (incident.title if incident else ""),
            entity=incident.entity if incident else None,
            sources=redactor.texts(list(dict.fromkeys(connector.name for connector in connectors))),
        )
        setup = Setup(
            state=first,
            recipe=recipe and recipe.model_copy(update={"options": redactor.data(recipe.options)}),
            tools={name: tool.model_dump(exclude={"command"}) for name, tool in settings.guard.tools.items()},
            locations=redactor.data(dict(locations or {})),
        )
        writer = JournalWriter.start(JournalStore(settings.data_dir).folder_of(state.run_id), header, setup)
    resumable = writer is not None and not writer.trouble and recipe is not None
    asks = resumable and _somebody_to_ask(settings, can_ask)
    run = Run(
        domain, LiveWorld(connectors, settings, can_ask=asks, redactor=redactor), store={} if store is None else store
    )
    return conduct(run, state, settings, writer, progress, can_pause=asks)


def incident_recipe(settings: LoopSettings, **options: Any) -> Recipe:
    """The recipe of the standard domain. It holds the user's catalogue files, which may later change or go."""
    files = {f"roles/{index:03}.yaml": path for index, path in enumerate(settings.roles_files)}
    for index, folder in enumerate(settings.mechanism_dirs):
        found = [path for path in sorted(folder.glob("*")) if path.suffix in (".yaml", ".yml") and path.is_file()]
        files.update((f"mechanisms/{index:03}/{path.name}", path) for path in found)
    if not files:
        return Recipe(module="running", options=options)
    from ops_rca_connectors.files.text import read_text

    return Recipe(module="running", options=options, files={name: read_text(path) for name, path in files.items()})


def catalogue_in(scratch: Path) -> tuple[list[Path], list[Path]]:
    """The role files and mechanism folders of an unpacked `incident_recipe`."""
    return sorted(scratch.glob("roles/*")), sorted(scratch.glob("mechanisms/*"))


def build_domain(options: Mapping[str, Any], scratch: Path, settings: LoopSettings) -> Domain[Any]:
    return _incident_domain(*catalogue_in(scratch), recorded_model(options))


def model_of(settings: LoopSettings) -> Model | None:
    return Model.of(section) if (section := getattr(settings, "model", None)) else None


def model_options(model: Model | None) -> dict[str, Any]:
    """What a recipe keeps of the model: its name and budgets, and neither its address nor its key."""
    return {"model": model.limits.model_dump()} if model else {}


def recorded_model(options: Mapping[str, Any]) -> Model | None:
    """It is never called: a replay has its replies, and a run pauses only once the search is over."""
    return Model(Limits.model_validate(options["model"])) if "model" in options else None


def rebuild_domain(recipe: Recipe, scratch: Path, settings: LoopSettings) -> Domain[Any]:
    recipe.unpack(scratch)
    try:
        build = importlib.import_module(f"ops_rca.api.{recipe.module}").build_domain
    except (ImportError, AttributeError):
        raise InputError(f"this version of ops-rca cannot rebuild a run of kind {recipe.module}") from None
    domain: Domain[Any] = build(recipe.options, scratch, settings)
    return domain


def _incident_domain(roles_files: Sequence[Path], mechanism_dirs: Sequence[Path], model: Model | None) -> Domain[Any]:
    from ops_rca.agent.incident import IncidentDomain

    if model:
        from ops_rca.agent.proposer import ProposingDomain

        return ProposingDomain(model, roles_files, mechanism_dirs)
    return IncidentDomain(roles_files=tuple(roles_files), mechanism_dirs=tuple(mechanism_dirs))


def _somebody_to_ask(settings: LoopSettings, can_ask: bool | None) -> bool:
    policy = settings.guard
    if policy.approval == "refuse" or not any(tool.risk == "high" for tool in policy.tools.values()):
        return False
    if can_ask is not None:
        return can_ask
    return policy.approval == "ask" or (os.isatty(0) and os.isatty(2))
