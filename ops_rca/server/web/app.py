"""The web application: the API, the pages and the chat platforms' callbacks."""

from importlib.metadata import version
from typing import Annotated

import sqlalchemy as sa
from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.concurrency import run_in_threadpool

from ops_rca.render import html, service_pages
from ops_rca.server.runs import Busy, result_of
from ops_rca.server.service import Service
from ops_rca.server.web.api import api_routes
from ops_rca.server.web.gate import SIGNED_PATHS, Gate, refuse
from ops_rca.server.web.metrics import Metrics
from ops_rca.server.web.schemas import RunView
from ops_rca_connectors.errors import InputError

# A page's address holds its key, so it must reach neither a cache nor the site behind a link.
_PAGE_HEADERS = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff"}
_PAGE_SIZE = 100


def build_app(service: Service, token: str) -> FastAPI:
    app = FastAPI(title="ops-rca", version=version("ops-rca"), docs_url=None, redoc_url=None)
    metrics = Metrics(service)
    app.add_middleware(Gate, service=service, token=token, count=metrics.count)
    app.include_router(api_routes(service))
    for error in (InputError, RequestValidationError, Busy, sa.exc.OperationalError, sa.exc.TimeoutError):
        app.add_exception_handler(error, _refusal)

    @app.get("/healthz")
    def health() -> dict[str, str]:
        """503 while the database does not answer."""
        service.database.row(sa.select(1))
        return {"status": "ok"}

    @app.get("/metrics")
    def own_metrics() -> Response:
        return Response(metrics.text(), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    def home() -> Response:
        return RedirectResponse("runs")

    @app.get("/runs", include_in_schema=False)
    def list_page(before: Annotated[float | None, Query(allow_inf_nan=False)] = None) -> Response:
        found = service.runs.latest(_PAGE_SIZE, before)
        rows = [RunView.of(run, ".").model_dump() for run in found]
        older = f"runs?before={found[-1].created_at!r}" if len(found) == _PAGE_SIZE else None
        return HTMLResponse(service_pages.render_run_list(rows, older, service.settings.zone), headers=_PAGE_HEADERS)

    @app.get("/runs/{run_id}", include_in_schema=False)
    def run_page(run_id: str) -> Response:
        if (run := service.runs.get(run_id)) is None:
            raise HTTPException(404, "no run has that id")
        if result := result_of(run):
            return HTMLResponse(html.render_html(result, service.settings.zone), headers=_PAGE_HEADERS)
        notes = [note.text for note in service.runs.notes(run_id)]
        return HTMLResponse(
            service_pages.render_unfinished(run.title, run.status, run.summary, notes), headers=_PAGE_HEADERS
        )

    async def callback(request: Request) -> Response:
        bot = service.bots[SIGNED_PATHS[request.scope["path"]]]
        status, media_type, body = await run_in_threadpool(bot.handle, await request.body(), request.headers)
        return Response(body, status, media_type=media_type)

    for path, platform in SIGNED_PATHS.items():
        if platform in service.bots:
            app.post(path, include_in_schema=False)(callback)
    return app


def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        place = ".".join(str(part)[:80] for part in first["loc"][1:] if first["type"] != "json_invalid") or "the body"
        reason = "is not a field of this request" if first["type"] == "extra_forbidden" else first["msg"]
        if first["type"] == "model_attributes_type":
            reason = "must be a JSON object, sent with Content-Type: application/json"
        return refuse(422, f"{place}: {reason}".encode(errors="replace").decode())
    if isinstance(error, InputError):
        return refuse(422, str(error))
    if isinstance(error, Busy):
        return refuse(429, str(error), {"Retry-After": "30"})
    return refuse(503, "the service's database does not answer", {"Retry-After": "5"})
