"""Who may come in, how often and with how much. All of it is settled before a route sees the request.

The token's holder may do everything. A link's holder may read one page.
"""

import base64
import hmac
import re
from collections.abc import Callable
from urllib.parse import parse_qsl

import sqlalchemy as sa
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ops_rca.model.audience import addressing
from ops_rca.report.wording import say
from ops_rca.server.service import Service
from ops_rca.server.web.refusals import is_page, refusal_of, refuse

OPEN_PATHS = ("/healthz", "/openapi.json")
# The platform's signature is their token.
SIGNED_PATHS = {"/slack/events": "slack", "/feishu/events": "feishu", "/pagerduty/events": "pagerduty"}
ALERTS_PATH = "/v1/alerts"


class Gate:
    """Leaves `request.state.form_token` for the token's holder, and a posted form in `request.state.form`."""

    def __init__(self, app: ASGIApp, service: Service, token: str, count: Callable[[str, int], None]) -> None:
        self._app = app
        self._service = service
        self._token = token.encode()
        # A browser repeats Basic credentials by itself, for other sites' forms too. Those sites cannot read this.
        self._form_token = hmac.digest(self._token, b"form", "sha256").hex()
        self._count = count

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request = Request(scope, receive)
        unread: list[Message] = []

        async def counted(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._count(getattr(scope.get("route"), "path", "none"), message["status"])
            await send(message)

        async def replayed() -> Message:
            return unread.pop() if unread else await receive()

        with addressing(self._service.language if is_page(request) else "en", self._service.zone):
            refusal = await self._stranger(request)
            if refusal is None and request.method == "POST":
                try:
                    body = await self._body(request)
                except ClientDisconnect:
                    return
                refusal = self._unwanted_post(request, body)
                unread.append({"type": "http.request", "body": body, "more_body": False})
            await (refusal or self._app)(scope, replayed, counted)

    async def _stranger(self, request: Request) -> Response | None:
        path = request.scope["path"]
        if path in OPEN_PATHS or (path in SIGNED_PATHS and getattr(self._service.options, SIGNED_PATHS[path])):
            return None
        if hmac.compare_digest(_credential(request), self._token):
            request.state.form_token = self._form_token
            return None
        if not is_page(request):
            return refuse(request, 401, "send the API token as `Authorization: Bearer TOKEN`", _challenge("Bearer"))
        if "key" not in request.query_params or request.method not in ("GET", "HEAD"):
            return _sign_in(request)
        try:
            return None if await self._has_link_key(request) else _dead_link(request, self._service.options.keep_days)
        except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
            return refusal_of(request, error)

    async def _has_link_key(self, request: Request) -> bool:
        page = re.fullmatch(r"/runs/([\w-]+)", request.scope["path"])
        run = page and await run_in_threadpool(self._service.runs.get, page[1])
        return run is not None and hmac.compare_digest(request.query_params["key"].encode(), run.link_key.encode())

    def _unwanted_post(self, request: Request, body: bytes | None) -> Response | None:
        if body is None:
            return refuse(request, 413, say("service.problem.too_large", count=self._service.options.limits.body_bytes))
        if is_page(request):
            request.state.form = form = dict(parse_qsl(body.decode(errors="replace")))
            if not hmac.compare_digest(form.get("form_token", "").encode(), self._form_token.encode()):
                return refuse(request, 403, say("service.problem.foreign_form"))
        return self._too_often(request)

    def _too_often(self, request: Request) -> Response | None:
        path, limits = request.scope["path"], self._service.options.limits
        if path in SIGNED_PATHS:
            return None
        is_alert = path == ALERTS_PATH
        limit = limits.notifications_per_minute if is_alert else limits.requests_per_minute
        if self._service.allows(limit, "alerts" if is_alert else "api"):
            return None
        # Alertmanager retries a 5xx and drops a notification for good on a 429.
        reason = say("service.problem.too_often", count=limit)
        return refuse(request, 503 if is_alert else 429, reason, {"Retry-After": "10"})

    async def _body(self, request: Request) -> bytes | None:
        limit, body = self._service.options.limits.body_bytes, bytearray()
        if int(request.headers.get("content-length", 0)) > limit:
            return None
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                return None
        return bytes(body)


def _sign_in(request: Request) -> Response:
    basic = _challenge('Basic realm="ops-rca: any name, and the token as password"')
    return refuse(request, 401, say("service.sign_in.how"), basic, title=say("service.sign_in.title"))


def _dead_link(request: Request, keep_days: float) -> Response:
    """The same for a wrong key as for no such run. With Basic, a browser would ask for a password over the page."""
    why = say("service.link.why_dead", days=f"{keep_days:g}")
    return refuse(request, 401, why, _challenge("Bearer"), title=say("service.link.dead"))


def _challenge(scheme: str) -> dict[str, str]:
    return {"WWW-Authenticate": scheme}


def _credential(request: Request) -> bytes:
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return value.strip().encode()
    # The API has no form token to tell our pages from other sites', so there a browser's credentials only read.
    if scheme.lower() == "basic" and (request.method == "GET" or is_page(request)):
        try:
            return base64.b64decode(value).partition(b":")[2]
        except ValueError:
            return b""
    return b""
