"""The routes that people use in a browser. Each form is answered with a redirect, so that a reload repeats nothing."""

import secrets
from collections.abc import Mapping
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse

from ops_rca.model.audience import addressing
from ops_rca.model.report import Report
from ops_rca.render import html, service_pages
from ops_rca.report.phrases import phrase
from ops_rca.server.feedback import give_feedback
from ops_rca.server.runs import Busy, link_of, result_of
from ops_rca.server.service import Service
from ops_rca.server.web.forms import Filters, Opinion, Question
from ops_rca.server.web.refusals import page, root_of
from ops_rca.server.web.submitting import submit, submit_again
from ops_rca_connectors.errors import InputError

PAGE_SIZE = 100
_ALERTS_AMONG_RUNS = 3


def page_routes(service: Service) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    def find(run_id: str) -> Any:
        if (run := service.runs.get(run_id)) is None:
            raise HTTPException(404)
        return run

    @router.get("/")
    def home() -> Response:
        return RedirectResponse("runs")

    @router.get("/runs")
    def list_runs(request: Request) -> Response:
        return page(request, _run_list(service, request, {}))

    @router.post("/runs")
    def ask(request: Request) -> Response:
        form = request.state.form
        try:
            return _show(request, submit(service, "diagnosis", Question.read(form), "", form.get("once")))
        except (InputError, Busy) as error:  # with what was typed, so that none of it has to be typed again
            return page(
                request, _run_list(service, request, form, phrase(str(error))), 429 if isinstance(error, Busy) else 422
            )

    @router.get("/runs/{run_id}")
    def show_run(request: Request, run_id: str) -> Response:
        return page(request, _run_page(service, request, find(run_id)))

    @router.post("/runs/{run_id}/again")
    def check_again(request: Request, run_id: str) -> Response:
        return _show(request, submit_again(service, find(run_id), request.state.form.get("once", "")))

    @router.post("/runs/{run_id}/feedback")
    def take_feedback(request: Request, run_id: str) -> Response:
        run = find(run_id)
        with addressing(run.task["language"]):
            give_feedback(service, run, Opinion.read(request.state.form).feedback())
        return _show(request, run_id)

    @router.post("/runs/{run_id}/revoke")
    def revoke_link(request: Request, run_id: str) -> Response:
        service.runs.revoke_link(find(run_id).id)
        return _show(request, run_id, "?revoked")

    @router.get("/alerts")
    def list_capped_alerts(request: Request, skip: Annotated[int, Query(ge=0, lt=2**31)] = 0) -> Response:
        count = service.alerts.count_capped()
        older = f"alerts?skip={skip + PAGE_SIZE}" if count > skip + PAGE_SIZE else None
        capped = service.alerts.capped(PAGE_SIZE, skip)
        return page(request, service_pages.render_capped_alerts(capped, count, older, _viewer(request)))

    @router.post("/alerts/{key}/diagnose")
    def diagnose_alert(request: Request, key: str) -> Response:
        service.runs.require_room()
        if not key.isalnum() or (run_id := service.triage.diagnose_anyway(key)) is None:
            raise HTTPException(404)
        return _show(request, run_id)

    return router


def _viewer(request: Request) -> service_pages.Viewer:
    return service_pages.Viewer(root_of(request), getattr(request.state, "form_token", None), secrets.token_hex(8))


def _show(request: Request, run_id: str, query: str = "") -> Response:
    return RedirectResponse(f"{root_of(request)}runs/{run_id}{query}", 303)


def _run_list(service: Service, request: Request, typed: Mapping[str, str], error: str = "") -> str:
    filters = Filters.read(request.query_params)
    found = service.runs.latest(PAGE_SIZE + 1, filters.search(service.zone))
    chosen = filters.model_dump(mode="json", exclude_defaults=True, exclude={"before"})
    older = None
    if len(found) > PAGE_SIZE:
        older = "runs?" + urlencode({**chosen, "before": repr(found[PAGE_SIZE - 1].created_at)})
    zones = {name: service.sources.zone(name) for name in service.sources.names}
    return service_pages.render_run_list(
        service_pages.QuestionForm(zones, service.outbox.has_alert_channels, typed, error),
        service_pages.RunList(found[:PAGE_SIZE], chosen, older),
        service.alerts.capped(_ALERTS_AMONG_RUNS),
        service.alerts.count_capped(),
        _viewer(request),
    )


def _run_page(service: Service, request: Request, run: Any) -> str:
    """In the language and zone in which the run's sentences are written."""
    result, zone = result_of(run), service.sources.zone(run.task["source"])
    with addressing(result.language if result else run.task["language"], zone):
        days = service.options.keep_days
        link = service_pages.Link(
            link_of(run, service.public_url), run.created_at + days * 86400, "revoked" in request.query_params
        )
        controls = service_pages.render_controls(
            run, result if isinstance(result, Report) else None, link, _viewer(request)
        )
        if result:
            return html.render_html(result, zone, controls=controls)
        return service_pages.render_unfinished(run, [note.text for note in service.runs.notes(run.id)], controls)
