"""Run the state machine over open connectors."""

import importlib
import secrets
import threading
import time
from collections.abc import Mapping, Sequence
from typing import Any

from connectors.base import Connector
from ops_rca.agent.domain import Domain
from ops_rca.agent.live import LiveWorld
from ops_rca.agent.run import Progress, Run
from ops_rca.agent.settings import LoopSettings
from ops_rca.agent.state import LoopState
from ops_rca.model.incident import Incident
from ops_rca.model.report import Report


def warm_up() -> None:
    """Import LangGraph in the background, while the caller reads files or waits for a server."""
    threading.Thread(target=importlib.import_module, args=("ops_rca.agent.machine",), name="ops-rca-import").start()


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
    locations: Mapping[str, Any] | None = None,
    can_ask: bool | None = None,
) -> Report:
    """Diagnose an incident. `domain` and `state` replace the standard incident domain and its first state."""
    settings = settings or LoopSettings()
    if domain is None:
        from ops_rca.agent.incident import IncidentDomain

        domain = IncidentDomain(roles_files=settings.roles_files, mechanism_dirs=settings.mechanism_dirs)
    state = state or domain.state_type(run_id=run_id or new_run_id(), incident=incident)
    return run_domain(domain, state, connectors, settings, progress=progress, journal=journal)


def run_domain(
    domain: Domain[Any],
    state: LoopState,
    connectors: Sequence[Connector],
    settings: LoopSettings | None = None,
    *,
    progress: Progress | None = None,
    journal: bool = True,
) -> Report:
    from ops_rca.agent.machine import drive

    run = Run(domain, LiveWorld(connectors, settings or LoopSettings()), progress=progress or (lambda _: None))
    final, _ = drive(run, state, state.run_id)
    assert final.report
    return final.report
