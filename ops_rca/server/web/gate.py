"""Who may come in, how often and with how much. All of it is settled before a body is parsed."""

import base64
import hmac
import re
from collections.abc import Callable

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ops_rca.server.service import Service

OPEN_PATHS = ("/healthz", "/openapi.json")
SIGNED_PATHS = {"/slack/events": "slack", "/feishu/events": "feishu"}  # the platform's signature is their token
ALERTS_PATH = "/v1/alerts"


class Gate:
    def __init__(self, app: ASGIApp, service: Service, token: str, count: Callable[[str, int], None]) -> None:
        self._app = app
        self._service = service
        self._token = token.encode()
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

        refusal = await self._stranger(request) or self._too_often(request)
        if refusal is None and request.method == "POST":
            try:
                body = await self._body(request)
            except ClientDisconnect:
                return
            if body is None:
                refusal = refuse(413, f"the body is larger than {self._service.options.limits.body_bytes} bytes")
            unread.append({"type": "http.request", "body": body, "more_body": False})
        await (refusal or self._app)(scope, replayed, counted)

    async def _stranger(self, request: Request) -> Response | None:
        path = request.scope["path"]
        if path in OPEN_PATHS or SIGNED_PATHS.get(path) in self._service.bots:
            return None
        if hmac.compare_digest(_credential(request), self._token) or await self._has_link_key(request):
            return None
        # Basic makes a browser ask for the token.
        scheme = 'Basic realm="ops-rca: any name, and the token as password"' if _is_page(path) else "Bearer"
        return refuse(401, "send the API token as `Authorization: Bearer TOKEN`", {"WWW-Authenticate": scheme})

    async def _has_link_key(self, request: Request) -> bool:
        page, key = re.fullmatch(r"/runs/([\w-]+)", request.scope["path"]), request.query_params.get("key")
        if not page or not key:
            return False
        run = await run_in_threadpool(self._service.runs.get, page[1])
        return run is not None and hmac.compare_digest(key.encode(), run.link_key.encode())

    def _too_often(self, request: Request) -> Response | None:
        path, limits = request.scope["path"], self._service.options.limits
        if request.method != "POST" or path in SIGNED_PATHS:
            return None
        is_alert = path == ALERTS_PATH
        limit = limits.notifications_per_minute if is_alert else limits.requests_per_minute
        if self._service.allows(limit, "alerts" if is_alert else "api"):
            return None
        # Alertmanager retries a 5xx and drops a notification for good on a 429.
        return refuse(503 if is_alert else 429, f"more than {limit} requests a minute", {"Retry-After": "10"})

    async def _body(self, request: Request) -> bytes | None:
        limit, body = self._service.options.limits.body_bytes, bytearray()
        if int(request.headers.get("content-length", 0)) > limit:
            return None
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                return None
        return bytes(body)


def refuse(status: int, reason: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": reason}, status, headers)


def _is_page(path: str) -> bool:
    return path == "/" or path.startswith("/runs")


def _credential(request: Request) -> bytes:
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return value.strip().encode()
    # A browser repeats Basic credentials by itself, for other sites' forms too, so they only ever read.
    if scheme.lower() == "basic" and request.method == "GET":
        try:
            return base64.b64decode(value).partition(b":")[2]
        except ValueError:
            return b""
    return b""
