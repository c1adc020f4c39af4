"""Publish beanstalkd's own statistics, under their own names."""

import os
from collections.abc import Iterator
from wsgiref.simple_server import make_server

from common import job_queue
from prometheus_client import CollectorRegistry, make_wsgi_app
from prometheus_client.core import GaugeMetricFamily

SERVER = ["current-connections", "current-workers", "current-waiting", "total-jobs", "job-timeouts", "uptime"]
SERVER += ["cmd-put", "cmd-delete", "cmd-release"]
TUBE = ["current-jobs-ready", "current-jobs-reserved", "current-jobs-delayed", "current-watching"]


class Statistics:
    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            with job_queue("default") as queue:
                server = queue.stats()
                tubes = {tube: queue.stats_tube(tube) for tube in queue.tubes() if tube != "default"}
        except OSError:
            yield GaugeMetricFamily("beanstalkd_up", "Whether the server answered", 0)
            return
        yield GaugeMetricFamily("beanstalkd_up", "Whether the server answered", 1)
        for key in SERVER:
            yield GaugeMetricFamily(f"beanstalkd_{key.replace('-', '_')}", key, server[key])
        for key in TUBE:
            family = GaugeMetricFamily(f"beanstalkd_tube_{key.replace('-', '_')}", key, labels=["tube"])
            for tube, values in tubes.items():
                family.add_metric([tube], values[key])
            yield family


if __name__ == "__main__":
    registry = CollectorRegistry()
    registry.register(Statistics())
    host, port = os.environ["LISTEN"].split(":")
    make_server(host, int(port), make_wsgi_app(registry)).serve_forever()
