"""Turn a request, from the API or from a form, into a queued run."""

import secrets
from datetime import UTC, datetime
from typing import Any

from ops_rca.config.times import parse_time
from ops_rca.model.report import Report
from ops_rca.report.wording import say
from ops_rca.server.database import key_of
from ops_rca.server.runs import Kind, Task, result_of
from ops_rca.server.service import Service
from ops_rca.server.web.schemas import IncidentRequest
from ops_rca_connectors.errors import InputError


def submit(service: Service, kind: Kind, request: IncidentRequest, subject: str, key: str | None) -> str:
    """Returns the run's id, which is the same for the same `key` and request."""
    run_id = key_of(kind, key, request.model_dump_json()) if key else secrets.token_hex(12)
    if key and service.runs.get(run_id):
        return run_id
    source = service.sources.choose(request.source)
    settings, now = service.sources.settings(source), datetime.now(UTC)

    def read(text: str | None, after: datetime | None = None) -> datetime | None:
        return parse_time(text, now, settings.zone, day_first=settings.day_first, after=after) if text else None

    start = read(request.start)
    end = read(request.end, start)
    if start and start >= (end or now):
        raise InputError(say("service.start_after_end"))
    service.runs.require_room()
    scope: dict[str, Any] = {"text": request.text, "entity": request.entity, "start": start, "end": end}
    task = Task(kind=kind, source=source, subject=subject, language=service.language, **scope)
    with service.database.write() as db:
        if request.notify:
            task.threads = service.outbox.open_alert_threads(db, run_id)
        service.runs.submit(db, run_id, task)
    return run_id


def submit_again(service: Service, run: Any, key: str) -> str:
    """Ask the same question up to now, in a new run that posts nowhere. A failed run is tried as it was."""
    task, result = Task.model_validate(run.task), result_of(run)
    service.sources.choose(task.source)
    changes: dict[str, Any] = {"threads": ()}
    if result:
        changes |= {"end": None, "recheck": True, "earlier": run.id}
    if isinstance(result, Report) and result.incident:  # "40m ago" would mean another time by now
        changes |= {"start": result.incident.start, "entity": result.incident.entity}
    service.runs.require_room()
    run_id = key_of("again", run.id, key)
    with service.database.write() as db:
        service.runs.submit(db, run_id, task.model_copy(update=changes))
    return run_id
