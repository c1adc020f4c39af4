"""Small builders for tests of the live connectors."""

from contextlib import contextmanager

import polars as pl

from ops_rca_connectors.elastic.connector import ElasticConnector
from ops_rca_connectors.elastic.options import ElasticOptions
from ops_rca_connectors.prometheus.connector import PrometheusConnector
from ops_rca_connectors.prometheus.options import PrometheusOptions
from ops_rca_scenarios.labs.processes import scratch
from tests.support import servers

FLAVOURS = ("prometheus", "victoria-metrics")
PATIENT = 60  # seconds; a busy test machine is not an outage


def metrics_at(url, identity=None, **options):
    return PrometheusConnector(PrometheusOptions(url=url, **{"timeout": PATIENT, **options}), identity)


def logs_at(url, identity=None, metrics=None, **options):
    return ElasticConnector(ElasticOptions(url=url, **{"timeout": PATIENT, **options}), identity, metrics)


def frame_of(series):
    """Connector series as a frame like metrics.csv."""
    return pl.concat(
        [
            pl.DataFrame(
                {"timestamp": one.times, "entity": one.entity, "metric": one.metric, "value": one.values, **one.labels}
            )
            for one in series
        ],
        how="diagonal",
    )


@contextmanager
def prometheus_with(series, times, config=None, flavour="prometheus"):
    """`series` maps a selector such as `up{job="a"}` to a value, or to a function of time that may give None."""
    with scratch() as folder:
        with (folder / "samples.om").open("w") as file:
            for selector, value in series.items():
                points = ((time, value(time) if callable(value) else value) for time in times)
                file.writelines(f"{selector} {sample} {time}\n" for time, sample in points if sample is not None)
            file.write("# EOF\n")
        with servers.prometheus(folder / "samples.om", config=config, flavour=flavour) as server:
            yield server.url


def first_candidate(report):
    return next((candidate.entity for candidate in report.candidates if candidate.status != "refuted"), None)


def outcome(report):
    """What a live diagnosis and that of the same incident's bundle must agree on."""
    causes = sorted((cause.entity, cause.mechanism) for cause in report.root_causes)
    return report.verdict, causes or (first_candidate(report) if report.verdict == "suspected" else None)
