"""Tell counters from gauges."""

import threading
from contextlib import suppress
from typing import Literal

from ops_rca_connectors.http import Http, SourceError
from ops_rca_connectors.prometheus.api import Api

_COUNTER_ENDINGS = ("_total", "_count", "_sum", "_bucket")


class MetricTypes:
    """The server's metadata, read once. Backfilled data and many gateways have none."""

    def __init__(self, http: Http) -> None:
        self._http = http
        self._lock = threading.Lock()
        self._types: dict[str, str] | None = None

    def stated(self, metric: str) -> Literal["counter", "gauge"] | None:
        with self._lock:
            if self._types is None:
                self._types = {}
                with suppress(SourceError, AttributeError):
                    self._types = Api(self._http).metric_types()
        own, family = self._types.get(metric), self._types.get(metric.rpartition("_")[0])
        if own in ("gauge", "summary"):
            return "gauge"
        is_part = not own and metric.endswith(_COUNTER_ENDINGS) and family in ("counter", "histogram", "summary")
        return "counter" if own == "counter" or is_part else None

    def is_counter(self, metric: str) -> bool:
        stated = self.stated(metric)
        return stated == "counter" if stated else metric.endswith(_COUNTER_ENDINGS)
