"""Requests that stay gentle in an outage: bounded in time, size, number, retries and concurrency."""

import json
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import requests
import urllib3
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from ops_rca_connectors.background import in_background
from ops_rca_connectors.endpoint import Endpoint

MAX_RESPONSE_BYTES = 64 * 2**20
REST_SECONDS = 30.0
RETRY_STATUSES = (429, 502, 503, 504)
Item = TypeVar("Item")
Result = TypeVar("Result")


class SourceError(Exception):
    """A request failed. The message can be shown: it names the cause and holds no secret."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Unreachable(SourceError):
    """No connection."""


class TimedOut(SourceError):
    """No complete answer in time. It is not retried: the backend may still be working on the first try."""


class NotSent(SourceError):
    """The backend is resting, or the budget of requests is spent."""


class Http:
    """One backend, shared by all threads. Once it is found dead, it is left alone for a while."""

    def __init__(self, endpoint: Endpoint) -> None:
        endpoint.check_files()
        self.endpoint = endpoint
        self.requests = 0
        self._session = requests.Session()
        self._session.mount(endpoint.url, requests.adapters.HTTPAdapter(pool_maxsize=endpoint.concurrency))
        self._slots = threading.BoundedSemaphore(endpoint.concurrency)
        self._lock = threading.Lock()
        self._timeouts_in_a_row = 1  # a backend that has not answered yet gets no second wait
        self._resting: tuple[float, SourceError] | None = None

    def json(self, method: str, path: str, **arguments: Any) -> Any:
        """The decoded answer. `arguments` are `params`, `data` or `json`, as in requests."""
        return self.exchange(method, path, **arguments)[0]

    def exchange(self, method: str, path: str, **arguments: Any) -> tuple[Any, Mapping[str, str]]:
        """The decoded answer and its headers."""
        return self.guarded(lambda: self._send(method, path, arguments))

    def guarded(self, send: Callable[[], Result]) -> Result:
        """Run one request, made by any client, within this backend's limits."""

        def attempt() -> Result:
            with self._slots:
                self._admit()
                return send()

        tries, pause = stop_after_attempt(1 + self.endpoint.retries), wait_exponential(0.5)
        try:
            result = Retrying(stop=tries, wait=pause, retry=retry_if_exception(_may_pass), reraise=True)(attempt)
        except NotSent:
            raise
        except SourceError as error:
            self._note_failure(error)
            raise
        self._timeouts_in_a_row = 0
        return result

    def each(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Do the work for every item, as many at a time as the backend may be asked."""
        return [future.result() for future in in_background(work, items, self.endpoint.concurrency)]

    def close(self) -> None:
        self._session.close()

    def refusal(self, status: int, text: str) -> SourceError:
        """Describe an HTTP error status."""
        url = self.endpoint.url
        if status in (401, 403):
            return SourceError(f"{url} refused the login (HTTP {status}); check the credentials and the tenant", status)
        if 300 <= status < 400:
            return SourceError(f"{url} redirects (HTTP {status}), perhaps to a login page; give the final URL", status)
        for value in self.endpoint.request_headers().values():
            if len(secret := value.rpartition(" ")[2]) >= 6:
                text = text.replace(secret, "[secret]")
        return SourceError(f"{url} answered HTTP {status}: {' '.join(text.split())[:240]}".rstrip(": "), status)

    def timed_out(self) -> TimedOut:
        return TimedOut(f"{self.endpoint.url} did not answer within {self.endpoint.timeout:g} s")

    def unreachable(self) -> Unreachable:
        return Unreachable(f"{self.endpoint.url} cannot be reached, or dropped the connection")

    def untrusted(self) -> SourceError:
        return SourceError(f"TLS with {self.endpoint.url} failed; check ca_file, cert_file and key_file", 495)

    def _admit(self) -> None:
        with self._lock:
            if self._resting and time.monotonic() < self._resting[0]:
                raise NotSent(str(self._resting[1]), self._resting[1].status)
            if self.requests >= self.endpoint.max_requests:
                raise NotSent(f"the budget of {self.endpoint.max_requests} requests to {self.endpoint.url} is spent")
            self.requests += 1

    def _note_failure(self, error: SourceError) -> None:
        with self._lock:
            # One timeout may be one heavy query; two in a row are the backend.
            self._timeouts_in_a_row += isinstance(error, TimedOut)
            if isinstance(error, Unreachable) or error.status in (401, 429, 495) or self._timeouts_in_a_row >= 2:
                self._resting = (time.monotonic() + REST_SECONDS, error)
                self._timeouts_in_a_row = min(self._timeouts_in_a_row, 1)

    def _send(self, method: str, path: str, arguments: dict[str, Any]) -> tuple[Any, Mapping[str, str]]:
        endpoint = self.endpoint
        deadline = time.monotonic() + endpoint.timeout
        headers = {"Accept": "application/json", **endpoint.request_headers()}
        certificate = (str(endpoint.cert_file), str(endpoint.key_file or endpoint.cert_file))
        try:
            with self._session.request(
                method,
                endpoint.url + path,
                headers=headers,
                auth=(lambda request: request) if "Authorization" in headers else None,  # or .netrc would win
                verify=endpoint.verify_tls and (str(endpoint.ca_file) if endpoint.ca_file else True),
                cert=certificate if endpoint.cert_file else None,
                timeout=endpoint.timeout,
                allow_redirects=False,  # a redirect would carry the tenant and custom headers to another host
                stream=True,
                **arguments,
            ) as response:
                body = self._read(response, deadline)
        except (requests.Timeout, urllib3.exceptions.TimeoutError):
            raise self.timed_out() from None
        except (requests.exceptions.SSLError, urllib3.exceptions.SSLError):
            raise self.untrusted() from None
        except (OSError, urllib3.exceptions.HTTPError):
            raise self.unreachable() from None
        if response.status_code >= 300:
            raise self.refusal(response.status_code, _error_text(body))
        try:
            return json.loads(body), response.headers
        except ValueError:
            raise SourceError(f"{endpoint.url} did not answer with JSON; is it the address of the API?") from None

    def _read(self, response: requests.Response, deadline: float) -> bytearray:
        """Read piece by piece, since a socket timeout never ends an answer that trickles."""
        body = bytearray()
        while piece := response.raw.read1(2**18, decode_content=True):
            body += piece
            if time.monotonic() > deadline:
                raise self.timed_out()
            if len(body) > MAX_RESPONSE_BYTES:
                raise SourceError(f"{self.endpoint.url} sent more than {MAX_RESPONSE_BYTES >> 20} MB in one answer")
        return body


def _may_pass(error: BaseException) -> bool:
    """A query that the server gave up on is too heavy, and would only be given up on again."""
    is_busy = type(error) is SourceError and error.status in RETRY_STATUSES and "timed out" not in str(error)
    return is_busy or isinstance(error, Unreachable)


def _error_text(body: bytearray) -> str:
    try:
        return describe_error(json.loads(body))
    except ValueError:
        text = body[:2000].decode(errors="replace")
        return "" if text.lstrip().startswith("<") else text


def describe_error(answer: object) -> str:
    """The most specific message in a JSON error."""
    if isinstance(answer, list) and answer:
        return describe_error(answer[0])
    if isinstance(answer, dict):
        for key in ("error", "root_cause", "reason", "message", "errors", "msg"):
            if answer.get(key):
                return describe_error(answer[key])
    return str(answer)
