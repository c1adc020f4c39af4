"""A refusal is JSON for a program and a page for a person. The address tells which of them asks."""

import logging
from collections.abc import Mapping

import sqlalchemy as sa
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from ops_rca.render.service_pages import render_problem
from ops_rca.report.phrases import phrase
from ops_rca.report.wording import say
from ops_rca.server.runs import Busy
from ops_rca_connectors.errors import InputError

log = logging.getLogger(__name__)

ERRORS = (InputError, RequestValidationError, HTTPException, Busy, sa.exc.DBAPIError, sa.exc.TimeoutError)
_FOR_PROGRAMS = ("v1", "healthz", "metrics", "openapi.json", "slack", "feishu", "pagerduty")
# A page's address holds its key, so it must reach neither a cache nor the site behind a link.
_PAGE_HEADERS = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff"}


def is_page(request: Request) -> bool:
    return request.scope["path"].removeprefix("/").partition("/")[0] not in _FOR_PROGRAMS


def root_of(request: Request) -> str:
    """The way up to the service's root. It is relative, since a proxy may serve all of it under a path of its own."""
    return "../" * (request.scope["path"].count("/") - 1) or "./"


def page(request: Request, html: str, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    # In another site's frame, a person could be led to press our buttons.
    unframed = {"X-Frame-Options": "DENY"} if getattr(request.state, "form_token", None) else {}
    return HTMLResponse(html, status, {**_PAGE_HEADERS, **unframed, **(headers or {})})


def refuse(
    request: Request, status: int, reason: str, headers: Mapping[str, str] | None = None, *, title: str = ""
) -> Response:
    if is_page(request):
        html = render_problem(title or say("service.problem.title"), reason, root_of(request))
        return page(request, html, status, headers)
    return JSONResponse({"detail": reason}, status, headers)


def refusal_of(request: Request, error: Exception) -> Response:
    """For each of `ERRORS`."""
    if isinstance(error, RequestValidationError):
        return refuse(request, 422, _first_fault(error))
    if isinstance(error, InputError):
        return refuse(request, 422, phrase(str(error)) if is_page(request) else str(error))
    if isinstance(error, Busy):
        return refuse(request, 429, str(error), {"Retry-After": "30"})
    if isinstance(error, HTTPException):
        is_lost = is_page(request) and error.status_code in (404, 405)
        return refuse(
            request, error.status_code, say("service.problem.no_page") if is_lost else error.detail, error.headers
        )
    # The driver's words may name the database's host and user, so they go to the log alone.
    log.warning("cannot use the database: %s", str(getattr(error, "orig", error)).partition("\n")[0])
    return refuse(request, 503, say("service.problem.database"), {"Retry-After": "5"})


def _first_fault(error: RequestValidationError) -> str:
    first = error.errors()[0]
    place = ".".join(str(part)[:80] for part in first["loc"][1:] if first["type"] != "json_invalid") or "the body"
    reason = "is not a field of this request" if first["type"] == "extra_forbidden" else first["msg"]
    if first["type"] == "model_attributes_type":
        reason = "must be a JSON object, sent with Content-Type: application/json"
    return f"{place}: {reason}".encode(errors="replace").decode()
