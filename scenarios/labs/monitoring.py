"""Watch experiments as a team would: Prometheus scrapes them and a shipper sends their logs to OpenSearch."""

import json
import re
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ops_rca_scenarios.labs import servers
from ops_rca_scenarios.labs.experiment import Experiment

INDEX = "logs-lab"
SCRAPE_SECONDS = 2
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_LEVEL = re.compile(r"^([A-Z]+): |\[(info|notice|warning|error)\]")


@contextmanager
def monitored(experiments: Sequence[Experiment], opensearch_url: str) -> Iterator[str]:
    """Yields the URL of Prometheus."""
    targets = [
        {"targets": [f"127.0.0.1:{port}"], "labels": {"service": entity}}
        for experiment in experiments
        for entity, port in experiment.targets
    ]
    job = {"job_name": "lab", "scrape_interval": f"{SCRAPE_SECONDS}s", "static_configs": targets}
    logs = {entity: path for experiment in experiments for entity, path in experiment.logs.items()}
    with servers.prometheus(config={"scrape_configs": [job]}) as prometheus, _shipping(logs, opensearch_url):
        yield prometheus.url


@contextmanager
def _shipping(logs: Mapping[str, Path], url: str) -> Iterator[None]:
    over = threading.Event()
    offsets = {entity: path.stat().st_size for entity, path in logs.items()}

    def ship() -> None:
        while not over.wait(0.5):
            documents = []
            for entity, path in logs.items():
                with path.open("rb") as file:
                    file.seek(offsets[entity])
                    whole_lines, newline, _ = file.read().rpartition(b"\n")
                offsets[entity] += len(whole_lines + newline)
                documents += [_document(entity, line) for line in whole_lines.decode(errors="replace").splitlines()]
            servers.index_documents(url, INDEX, documents)

    thread = threading.Thread(target=ship, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


def _document(entity: str, text: str) -> dict[str, Any]:
    """A line in ECS. One that is not our services' JSON is stamped when it is read."""
    now = time.time()
    if text.startswith('{"time"'):
        line = json.loads(text)
    else:
        level = _LEVEL.search(text := _COLOUR.sub("", text))
        line = {"time": now, "level": level and (level[1] or level[2]), "message": text}
    written, ingested = (datetime.fromtimestamp(moment, UTC).isoformat() for moment in (line["time"], now))
    return {
        "@timestamp": written,
        "event": {"ingested": ingested},
        "service": {"name": entity},
        "log": {"level": line["level"]},
        "message": line["message"],
    }
