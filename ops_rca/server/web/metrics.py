"""The service's own metrics. All but the request counter are read from the database, so they cover every worker."""

import time
from collections.abc import Iterator

import sqlalchemy as sa
from prometheus_client import CollectorRegistry, Counter, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from ops_rca.server.service import Service
from ops_rca.server.tables import alerts


class Metrics(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service
        self._registry = CollectorRegistry()
        self._registry.register(self)
        self._requests = Counter("ops_rca_http_requests", "Answered.", ["route", "status"], registry=self._registry)

    def count(self, route: str, status: int) -> None:
        self._requests.labels(route, str(status)).inc()

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        runs = GaugeMetricFamily("ops_rca_runs", "Stored runs.", labels=["kind", "status", "outcome"])
        wait = 0.0
        for kind, status, outcome, count, oldest in self._service.runs.counts():
            runs.add_metric([kind, status, outcome or ""], count)
            wait = max(wait, time.time() - oldest) if status == "queued" else wait
        posts = GaugeMetricFamily("ops_rca_posts", "Stored chat posts.", labels=["platform", "status"])
        for platform, status, count in self._service.outbox.counts():
            posts.add_metric([platform, status], count)
        unsorted = self._service.database.row(sa.select(sa.func.count()).where(alerts.c.run_id.is_(None)))[0]
        yield from (runs, posts)
        yield GaugeMetricFamily("ops_rca_longest_wait_seconds", "Age of the oldest queued run.", wait)
        yield GaugeMetricFamily("ops_rca_unsorted_alerts", "Alerts that are in no incident yet.", unsorted)
        capped = self._service.alerts.count_capped()
        yield GaugeMetricFamily(
            "ops_rca_undiagnosed_alerts", "Stored alerts that the cap kept from a diagnosis.", capped
        )
        yield GaugeMetricFamily("ops_rca_workers", "Live processes that take jobs.", self._service.jobs.live_workers())
