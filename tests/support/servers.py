"""Real servers on free loopback ports. A test whose server is not installed is skipped, and fails in CI.

with live_bundle(folder) as live:       # live.prometheus, live.elasticsearch, live.arguments
with prometheus(folder) as server:      # server.url, server.process
with logs_in(opensearch(), documents):  # the index is deleted on leaving
with alertmanager(webhook_url) as server, postgres() as database:
"""

import atexit
import functools
import gzip
import json
import os
import re
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import polars as pl
import requests

from ops_rca_scenarios.labs import processes, servers
from tests.support.needs import missing


@contextmanager
def installed():
    try:
        yield
    except processes.NotInstalled as error:
        missing(str(error))


def bundle_file(bundle, name):
    return next((path for path in (Path(bundle, name), Path(bundle, f"{name}.gz")) if path.exists()), None)


def write_openmetrics(samples, path, label="service"):
    """`samples` is a frame like metrics.csv; its entity becomes the label `label`."""
    samples = samples.with_columns(pl.all().cast(pl.String))
    if label in samples.columns and label != "entity":
        samples = samples.rename({label: f"exported_{label}"})
    samples = samples.rename({"entity": label})
    pairs = [
        pl.format(
            f'{name}="{{}}"',
            pl.col(name).replace("", None).str.replace_many(["\\", '"', "\n"], ["\\\\", '\\"', "\\n"]),
        )
        for name in samples.columns
        if name not in ("timestamp", "metric", "value")
    ]
    seconds = samples["timestamp"].cast(pl.Float64, strict=False)
    if seconds.null_count():
        seconds = samples["timestamp"].str.to_datetime(time_zone="UTC").dt.epoch("ms") / 1000
    # promtool cuts a timestamp down to whole milliseconds, so x.07 could become x.069.
    rows = samples.with_columns(timestamp=seconds + 0.0004).drop_nulls("value").sort("timestamp", maintain_order=True)
    labels = pl.concat_str(pairs, separator=",", ignore_nulls=True)
    line = pl.concat_str("metric", pl.lit("{"), labels, pl.lit("} "), "value", pl.lit(" "), "timestamp")
    with Path(path).open("wb") as file:
        rows.select(line).write_csv(file, include_header=False, quote_style="never")
        file.write(b"# EOF\n")
    return Path(path)


@contextmanager
def victoria_metrics(files):
    with processes.scratch() as folder:
        port = processes.free_port()
        flags = ["-storageDataPath=data", "-retentionPeriod=100y", "-memory.allowedBytes=256MB"]
        command = [processes.program("victoria-metrics"), *flags, f"-httpListenAddr=127.0.0.1:{port}"]
        log, url = folder / "victoria-metrics.log", f"http://127.0.0.1:{port}"
        with processes.running(command, log) as process:
            processes.wait_until(lambda: processes.answers(f"{url}/health"), process, log)
            sent = 0
            for file in files:
                requests.post(f"{url}/api/v1/import/prometheus", data=file.read_bytes()).raise_for_status()
                sent += sum(
                    not line.startswith(b"#") and b" NaN " not in line for line in file.read_bytes().splitlines()
                )

            def has_stored_all():
                counts = re.findall(r"^vm_rows_added_to_storage_total (\d+)", requests.get(f"{url}/metrics").text, re.M)
                return sum(map(int, counts)) >= sent

            processes.wait_until(has_stored_all, process, log, 30)
            requests.get(f"{url}/internal/force_flush").raise_for_status()
            yield processes.Server(url, process, log)


@contextmanager
def prometheus(*sources, label="service", config=None, flavour="prometheus"):
    """Prometheus or VictoriaMetrics, filled from bundles (folders), frames like metrics.csv or OpenMetrics files."""
    with installed(), processes.scratch() as folder:
        files = []
        for number, source in enumerate(sources):
            if not isinstance(source, pl.DataFrame) and Path(source).is_dir():
                source = pl.read_csv(bundle_file(source, "metrics.csv"), infer_schema=False)
            is_frame = isinstance(source, pl.DataFrame)
            files.append(write_openmetrics(source, folder / f"{number}.om", label) if is_frame else Path(source))
        with servers.prometheus(files, config) if flavour == "prometheus" else victoria_metrics(files) as server:
            yield server


@functools.cache
def opensearch():
    """The URL of the one OpenSearch of this process. OPS_RCA_TEST_OPENSEARCH_URL names an empty, running one."""
    if url := os.environ.get("OPS_RCA_TEST_OPENSEARCH_URL"):
        return url
    stack = ExitStack()
    atexit.register(stack.close)
    with installed():
        return stack.enter_context(servers.opensearch()).url


def iso(moment):
    return moment if isinstance(moment, str) else datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")


def document(line, layout="ecs"):
    """A line of logs.jsonl as a shipper would store it: `ecs`, `otel`, `fluent-bit` or `plain`."""
    time, entity, level, message = iso(line["timestamp"]), line["entity"], line.get("level"), line["message"]
    namespace = line.get("namespace")
    if layout == "ecs":
        scope = {"orchestrator": {"namespace": namespace}} if namespace else {}
        return {"@timestamp": time, "service": {"name": entity}, "log": {"level": level}, "message": message, **scope}
    if layout == "otel":
        resource = {"attributes": {"service.name": entity, "k8s.namespace.name": namespace}}
        return {"@timestamp": time, "resource": resource, "severity_text": level, "body": {"text": message}}
    if layout == "fluent-bit":
        pod = {"pod_name": f"{entity}-7f9c5d8b6-x2k4q", "namespace_name": namespace or "default"}
        return {"@timestamp": time, "kubernetes": pod, "stream": "stdout", "level": level, "log": message}
    return {**line, "timestamp": time}


def bundle_lines(bundle):
    if path := bundle_file(bundle, "logs.jsonl"):
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
            yield from (json.loads(line) for line in file if line.strip())


@contextmanager
def logs_in(url, documents, index="logs-test", mappings=None, shards=1):
    settings = {"number_of_replicas": 0, "number_of_shards": shards, "translog.durability": "async"}
    requests.put(f"{url}/{index}", json={"settings": settings, "mappings": mappings or {}}).raise_for_status()
    try:
        servers.index_documents(url, index, documents)
        yield url
    finally:
        requests.delete(f"{url}/{index}", timeout=60)


@dataclass(frozen=True)
class LiveBundle:
    prometheus: str
    elasticsearch: str
    prometheus_process: object
    title: str
    keywords: dict  # for ops_rca.diagnose

    @property
    def arguments(self):
        """For `ops-rca diagnose`."""
        return [self.title, *(part for name, value in self.keywords.items() for part in (f"--{name}", str(value)))]


@contextmanager
def live_bundle(bundle, label="service", layout="ecs", topology=True):
    """A bundle's metrics in Prometheus and its logs in OpenSearch; changes and topology stay files."""
    incident = json.loads(Path(bundle, "incident.json").read_text())
    documents = (document(line, layout) for line in bundle_lines(bundle))
    with prometheus(bundle, label=label) as server, logs_in(opensearch(), documents) as url:
        keywords = {
            "prometheus": server.url,
            "elasticsearch": url,
            **{name: incident.get(name) for name in ("entity", "start", "end")},
            "changes": bundle_file(bundle, "changes.jsonl"),
            "topology": topology and bundle_file(bundle, "topology.json"),
        }
        given = {name: value for name, value in keywords.items() if value}
        yield LiveBundle(server.url, url, server.process, incident["title"], given)


@contextmanager
def alertmanager(webhook_url, **webhook):
    """Alertmanager that posts every alert at once. `webhook` adds to the webhook's configuration."""
    with installed(), processes.scratch() as folder:
        binary, port = processes.program("prometheus-alertmanager", "alertmanager"), processes.free_port()
        route = {"receiver": "hook", "group_by": ["alertname"], "group_wait": "0s", "group_interval": "1s"}
        receiver = {"name": "hook", "webhook_configs": [{"url": webhook_url, "send_resolved": True, **webhook}]}
        (folder / "config.yml").write_text(json.dumps({"route": route, "receivers": [receiver]}))
        flags = ["--config.file=config.yml", "--storage.path=data", "--cluster.listen-address="]
        log, url = folder / "alertmanager.log", f"http://127.0.0.1:{port}"
        with processes.running([binary, *flags, f"--web.listen-address=127.0.0.1:{port}"], log) as process:
            processes.wait_until(lambda: processes.answers(f"{url}/-/ready"), process, log)
            yield processes.Server(url, process, log)


@contextmanager
def postgres(**settings):
    """`server.url` is a connection string."""
    with installed(), servers.postgres(**settings) as server:
        yield server
