"""prometheus-api-client, with the warnings that it drops and the limits that it lacks."""

from collections.abc import Iterable
from datetime import UTC, datetime
from types import SimpleNamespace
from typing import Any, cast
from weakref import WeakKeyDictionary

from prometheus_api_client.prometheus_connect import PrometheusConnect

from ops_rca_connectors.http import Http, SourceError, describe_error
from ops_rca_connectors.prometheus.promql import duration, with_bare_labels
from ops_rca_connectors.query import Window

Row = dict[str, Any]
_TAKES_QUOTED: WeakKeyDictionary[Http, bool] = WeakKeyDictionary()


class Api:
    """The calls behind one answer. `warnings` gathers whatever says that the answer may be incomplete."""

    def __init__(self, http: Http) -> None:
        self.http = http
        self.warnings: list[str] = []
        # The server gives up first: it stops working, and one heavy query is not taken for a dead backend.
        self._limit = {"timeout": duration(0.8 * http.endpoint.timeout)}
        self._client: Any = PrometheusConnect(
            http.endpoint.url, session=cast(Any, _Session(http, self.warnings)), method="POST"
        )

    def spelt(self, expression: str) -> str:
        """With label names such as `service.name` written as this server takes them."""
        if (bare := with_bare_labels(expression)) == expression:
            return expression
        if self.http not in _TAKES_QUOTED:
            try:
                self._client.custom_query('count by ("a.b") (vector(1))')
                _TAKES_QUOTED[self.http] = True
            except SourceError as error:
                if error.status not in (400, 422):
                    raise
                _TAKES_QUOTED[self.http] = False
        return expression if _TAKES_QUOTED[self.http] else bare

    def instant(self, expression: str, at: float) -> list[Row]:
        return list(self._client.custom_query(self.spelt(expression), {"time": f"{at:.3f}", **self._limit}) or ())

    def stepped(self, expression: str, start: float, end: float, step: float) -> list[Row]:
        # The client rounds times to seconds, and VictoriaMetrics moves them unless its cache is off.
        exact = {"start": f"{start:.3f}", "end": f"{end:.3f}", "nocache": 1, **self._limit}
        first, last = (datetime.fromtimestamp(moment, UTC) for moment in (start, end))
        return list(self._client.custom_query_range(self.spelt(expression), first, last, f"{step:.3f}", exact) or ())

    def labels(self, window: Window, selectors: Iterable[str] = ()) -> list[str]:
        return list(self._client.get_label_names(_within(window, map(self.spelt, selectors))) or ())

    def values(self, label: str, window: Window, selectors: Iterable[str] = ()) -> list[str]:
        """Read from the index alone: cheap, but as coarse in time as the server's blocks."""
        return list(self._client.get_label_values(label, _within(window, map(self.spelt, selectors))) or ())

    def metric_types(self) -> dict[str, str]:
        """Only the metrics on whose type all targets agree."""
        types: dict[str, set[str]] = {}
        for entry in self._client.get_metric_metadata(None):
            types.setdefault(entry["metric_name"], set()).add(entry["type"])
        return {metric: found.pop() for metric, found in types.items() if len(found) == 1}


def _within(window: Window, selectors: Iterable[str]) -> dict[str, Any]:
    return {"start": f"{window.start:.3f}", "end": f"{window.end:.3f}", "match[]": list(selectors)}


class _Session:
    """Stands where the client expects a requests session, and sends its calls through `Http`."""

    verify = cert = None

    def __init__(self, http: Http, warnings: list[str]) -> None:
        self._http = http
        self._warnings = warnings

    def mount(self, *_: object) -> None:
        """The client's own retries are not wanted."""

    def request(self, method: str, url: str, params: dict[str, Any], **_: object) -> SimpleNamespace:
        path = url.removeprefix(self._http.endpoint.url)
        answer = self._http.json(method, path, **{"data" if method == "POST" else "params": params})
        if not isinstance(answer, dict) or answer.get("status") != "success":
            detail = (
                describe_error(answer)[:200] if isinstance(answer, dict) and "error" in answer else "is the URL right?"
            )
            raise SourceError(f"{self._http.endpoint.url} did not answer as Prometheus does: {detail}")
        # Prometheus 2 also sends remarks on the style of a query as warnings.
        self._warnings += [str(text)[:240] for text in answer.get("warnings") or () if "PromQL info" not in str(text)]
        if answer.get("isPartial"):
            self._warnings.append("some storage nodes did not answer")
        answer.setdefault("data", None)
        return SimpleNamespace(status_code=200, json=lambda: answer)
