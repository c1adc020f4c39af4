"""The web application: the API, the pages and the platforms' callbacks."""

from collections.abc import Sequence
from importlib.metadata import version

from fastapi import FastAPI, HTTPException, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.concurrency import run_in_threadpool

from ops_rca.server import health
from ops_rca.server.alerts import Receipt
from ops_rca.server.pagerduty import notification_in
from ops_rca.server.service import Service
from ops_rca.server.web.api import api_routes
from ops_rca.server.web.batching import Batcher
from ops_rca.server.web.gate import SIGNED_PATHS, Gate
from ops_rca.server.web.metrics import Metrics
from ops_rca.server.web.pages import page_routes
from ops_rca.server.web.refusals import ERRORS, refusal_of


def build_app(service: Service, token: str) -> FastAPI:
    app = FastAPI(title="ops-rca", version=version("ops-rca"), docs_url=None, redoc_url=None)
    metrics = Metrics(service)
    app.add_middleware(Gate, service=service, token=token, count=metrics.count)
    app.include_router(api_routes(service))
    app.include_router(page_routes(service))
    for error in ERRORS:
        app.add_exception_handler(error, refusal_of)

    def probe(callers: Sequence[None]) -> list[None]:
        health.try_storing(service.database)
        return list(callers)

    probes = Batcher(probe)  # anyone may ask, so however many do, one write at a time answers them all

    @app.get("/healthz", name="health")
    async def check_health() -> dict[str, str]:
        """503 while a request cannot be stored: the database is away, full or read-only."""
        if health.is_disk_full(service.database):
            raise HTTPException(503, "the disk that holds the service's database is full")
        await probes.add(None)
        return {"status": "ok"}

    @app.get("/metrics")
    def own_metrics() -> Response:
        return Response(metrics.text(), media_type=CONTENT_TYPE_LATEST)

    async def callback(request: Request) -> Response:
        bot = service.bots[SIGNED_PATHS[request.scope["path"]]]
        status, media_type, body = await run_in_threadpool(bot.handle, await request.body(), request.headers)
        return Response(body, status, media_type=media_type)

    for path, platform in SIGNED_PATHS.items():
        if platform in service.bots:
            app.post(path, include_in_schema=False)(callback)

    if pagerduty := service.pagerduty:

        @app.post("/pagerduty/events", status_code=202, include_in_schema=False)
        async def take_incident(request: Request, source: str | None = None) -> Receipt:
            body = await request.body()
            if not pagerduty.is_signed(body, request.headers.get("x-pagerduty-signature", "")):
                raise HTTPException(401, "the PagerDuty signature is missing or wrong")
            batch = [(service.sources.choose(source), notification_in(body))]
            return (await run_in_threadpool(service.alerts.receive, batch))[0]

    return app
