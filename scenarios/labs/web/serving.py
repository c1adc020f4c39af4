"""Serve a recording on loopback, from copies, so that the folder stays as it was."""

import json
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import requests
import yaml

from ops_rca_scenarios.labs import servers
from ops_rca_scenarios.labs.processes import LabError, wait_until
from ops_rca_scenarios.labs.web.host import CONFIG
from ops_rca_scenarios.labs.web.shipper import VERSION

INDEX = f"filebeat-{VERSION}-shop"


@dataclass(frozen=True)
class Sources:
    prometheus: str
    elasticsearch: str
    folder: Path  # the recording, for the files that no server serves


@contextmanager
def served(folder: Path, opensearch: str | None = None) -> Iterator[Sources]:
    """`opensearch` is the URL of a running one to use."""
    for name in ("prometheus", "prometheus.yml", "metadata.json", "logs.ndjson"):
        if not (folder / name).exists():
            raise LabError(f"{folder} is not a finished recording: it has no {name}")
    with ExitStack() as stack:
        opensearch = opensearch or stack.enter_context(servers.opensearch()).url
        stack.enter_context(_indexed(folder / "logs.ndjson", opensearch))
        yield Sources(stack.enter_context(_prometheus(folder)), opensearch, folder)


@contextmanager
def _indexed(documents: Path, url: str) -> Iterator[None]:
    layout = {"settings": {"number_of_replicas": 0}, "mappings": json.loads((CONFIG / "mappings.json").read_text())}
    if not (answer := requests.put(f"{url}/{INDEX}", json=layout, timeout=120)).ok:
        raise LabError(f"OpenSearch refused the index: {answer.text[:400]}")
    try:
        with documents.open() as lines:
            servers.index_documents(url, INDEX, map(json.loads, lines))
        yield
    finally:
        requests.delete(f"{url}/{INDEX}", timeout=120)


@contextmanager
def _prometheus(folder: Path) -> Iterator[str]:
    """Prometheus knows types only from targets that it scrapes. A proxy answers for each with its kept comments."""
    comments = json.loads((folder / "metadata.json").read_text())

    class Targets(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.end_headers()
            self.wfile.write("".join(f"{line}\n" for line in comments.get(self.path, [])).encode())

        def log_message(self, *_: object) -> None:
            pass

    config = yaml.safe_load((folder / "prometheus.yml").read_text())
    with ThreadingHTTPServer(("127.0.0.1", 0), Targets) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        for job in config["scrape_configs"]:
            job["proxy_url"] = f"http://127.0.0.1:{proxy.server_port}"
        try:
            with servers.prometheus(config=config, kept=folder / "prometheus") as server:
                wait_until(lambda: _all_scraped(server.url), server.process, server.log)
                yield server.url
        finally:
            proxy.shutdown()


def _all_scraped(url: str) -> bool:
    targets = requests.get(f"{url}/api/v1/targets", timeout=30).json()["data"]["activeTargets"]
    return bool(targets) and all(target["health"] == "up" for target in targets)
