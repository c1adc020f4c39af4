"""The routes under /v1."""

import asyncio
import json
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, HTTPException, Query, Response
from fastapi.responses import StreamingResponse
from fastapi.security import HTTPBearer
from pydantic import AwareDatetime
from starlette.concurrency import run_in_threadpool

from ops_rca.server.alerts import Notification, Receipt
from ops_rca.server.runs import ENDED, RESULT_TYPES, Kind, Search
from ops_rca.server.service import Service
from ops_rca.server.web.batching import Batcher
from ops_rca.server.web.schemas import ClaimRequest, DiffRequest, IncidentRequest, RunView
from ops_rca.server.web.submitting import submit

IdempotencyKey = Annotated[str | None, Header(description="The same key with the same body gives the same run.")]
_POLL_SECONDS = 0.25
_KEEP_ALIVE_POLLS = 60


def api_routes(service: Service) -> APIRouter:
    # The gate checks the token; this only describes it.
    router = APIRouter(prefix="/v1", dependencies=[Depends(HTTPBearer(auto_error=False))])
    alerts = Batcher(service.alerts.receive)

    @router.post("/diagnoses", status_code=202)
    def diagnose(request: IncidentRequest, idempotency_key: IdempotencyKey = None) -> RunView:
        """Start a diagnosis."""
        return _submit(service, "diagnosis", request, "", idempotency_key)

    @router.post("/verifications", status_code=202)
    def verify(request: ClaimRequest, idempotency_key: IdempotencyKey = None) -> RunView:
        """Check somebody's claim about the cause against the data."""
        return _submit(service, "verification", request, request.claim, idempotency_key)

    @router.post("/reviews", status_code=202)
    def review(request: DiffRequest, idempotency_key: IdempotencyKey = None) -> RunView:
        """Judge each edit of a proposed fix against the diagnosis."""
        return _submit(service, "review", request, request.diff, idempotency_key)

    @router.post("/alerts", status_code=202)
    async def take_alerts(notification: Notification, source: str | None = None) -> Receipt:
        """The webhook for Alertmanager and Grafana."""
        return await alerts.add((service.sources.choose(source), notification))

    @router.get("/sources")
    def list_sources() -> list[str]:
        return service.sources.names

    _add_run_routes(router, service, "diagnosis", "/diagnoses")
    _add_run_routes(router, service, "verification", "/verifications")
    _add_run_routes(router, service, "review", "/reviews")
    return router


def _add_run_routes(router: APIRouter, service: Service, kind: Kind, path: str) -> None:
    def find(run_id: str) -> Any:
        run = service.runs.get(run_id)
        if run is None or run.kind != kind:
            raise HTTPException(404, f"no {kind} has that id")
        return run

    @router.get(path)
    def list_runs(
        limit: Annotated[int, Query(ge=1, le=500)] = 50, before: AwareDatetime | None = None
    ) -> list[RunView]:
        """Newest first. For the next page, pass the last `created_at` as `before`."""
        found = service.runs.latest(limit, Search(kind=kind, before=before.timestamp() - 1e-6 if before else None))
        return [RunView.of(run, service.public_url) for run in found]

    @router.get(path + "/{run_id}")
    def get_status(run_id: str) -> RunView:
        return RunView.of(find(run_id), service.public_url)

    @router.delete(path + "/{run_id}/link")
    def revoke_link(run_id: str) -> RunView:
        """Every copy of the run's link stops working. The answer holds a new one."""
        service.runs.revoke_link(find(run_id).id)
        return RunView.of(find(run_id), service.public_url)

    @router.get(path + "/{run_id}/report", response_model=RESULT_TYPES[kind])
    def get_report(run_id: str) -> Response:
        """409 until the run is done."""
        run = find(run_id)
        if run.status != "done":
            raise HTTPException(
                409, f"the run failed: {run.summary}" if run.status == "failed" else f"the run is {run.status}"
            )
        return Response(run.result, media_type="application/json")

    @router.get(path + "/{run_id}/events")
    def stream_progress(run_id: str, last_event_id: Annotated[int, Header(ge=0, lt=2**63)] = 0) -> StreamingResponse:
        """Server-sent events: `progress` and `status`, until the run is done or has failed."""
        find(run_id)
        headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
        return StreamingResponse(
            _events(service, run_id, last_event_id), media_type="text/event-stream", headers=headers
        )


def _submit(service: Service, kind: Kind, request: IncidentRequest, subject: str, key: str | None) -> RunView:
    run_id = submit(service, kind, request, subject, key)
    return RunView.of(service.runs.get(run_id), service.public_url)


async def _events(service: Service, run_id: str, after: int) -> AsyncIterator[str]:
    status, polls = None, 0
    while run := await run_in_threadpool(service.runs.get, run_id):
        for note in await run_in_threadpool(service.runs.notes, run_id, after):
            after = note.id
            yield f"id: {after}\nevent: progress\ndata: {json.dumps({'text': note.text})}\n\n"
        if run.status != status:
            status = run.status
            yield f"event: status\ndata: {RunView.of(run, service.public_url).model_dump_json()}\n\n"
        if status in ENDED:
            return
        if (polls := polls + 1) % _KEEP_ALIVE_POLLS == 0:
            yield ": waiting\n\n"
        await asyncio.sleep(_POLL_SECONDS)
