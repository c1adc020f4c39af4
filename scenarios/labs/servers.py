"""Prometheus, OpenSearch and PostgreSQL on free loopback ports, in folders that are removed afterwards."""

import json
import os
import shutil
import signal
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

import requests

from ops_rca_scenarios.labs.processes import (
    LabError,
    NotInstalled,
    Server,
    answers,
    as_user,
    free_port,
    hand_over,
    program,
    run,
    running,
    scratch,
    wait_until,
)

OPENSEARCH_CACHE = Path("/var/cache/ops-rca/opensearch")


@contextmanager
def prometheus(
    backfill: Sequence[Path] = (), config: Mapping[str, Any] | None = None, kept: Path | None = None
) -> Iterator[Server]:
    """`backfill` are OpenMetrics files; `config` is the content of prometheus.yml; `kept` is a data folder to copy."""
    binary, port = program("prometheus"), free_port()
    with scratch() as folder:
        if kept:
            shutil.copytree(kept, folder / "data")
        for file in backfill:
            tool = [program("promtool"), "tsdb", "create-blocks-from", "openmetrics", "-q"]
            run(*tool, "--max-block-duration=200h", file, folder / "data")
        (folder / "prometheus.yml").write_text(json.dumps(config or {}))
        log, url = folder / "prometheus.log", f"http://127.0.0.1:{port}"
        flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", "--storage.tsdb.retention.time=100y"]
        with running([binary, *flags, f"--web.listen-address=127.0.0.1:{port}"], log) as process:
            wait_until(lambda: answers(f"{url}/-/ready"), process, log)
            yield Server(url, process, log)


def opensearch_prefix() -> Path:
    prefix = Path(os.environ.get("OPS_RCA_TEST_OPENSEARCH") or OPENSEARCH_CACHE)
    if not (prefix / "libexec/opensearch/bin/opensearch").exists():
        raise NotInstalled(f"OpenSearch is not in {prefix} (run .ci/install-servers, or set OPS_RCA_TEST_OPENSEARCH)")
    return prefix


@contextmanager
def opensearch(heap: str = "512m") -> Iterator[Server]:
    prefix, port = opensearch_prefix(), free_port()
    home = prefix / "libexec/opensearch"
    with suppress(OSError):
        (home / "plugins").mkdir(exist_ok=True)
    with scratch() as folder:
        config = Path(shutil.copytree(home / "config", folder / "config"))
        # These options would write beside the installation.
        options = (config / "jvm.options").read_text().splitlines()
        (config / "jvm.options").write_text("\n".join(o for o in options if "logs/" not in o and "HeapDump" not in o))
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": free_port(),
            "path.data": str(folder / "data"),
            "path.logs": str(folder / "logs"),
            "cluster.routing.allocation.disk.threshold_enabled": False,
        }
        (config / "opensearch.yml").write_text(json.dumps(settings))
        hand_over(folder, "nobody")
        env = {
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"),
            "OPENSEARCH_PATH_CONF": str(config),
            "OPENSEARCH_TMPDIR": str(folder),
            "OPENSEARCH_JAVA_OPTS": f"-Xms{heap} -Xmx{heap} -XX:TieredStopAtLevel=1",
        }
        log, url = folder / "opensearch.log", f"http://127.0.0.1:{port}"
        with running([*as_user("nobody"), home / "bin/opensearch"], log, env) as process:
            wait_until(lambda: answers(f"{url}/_cluster/health?wait_for_status=yellow"), process, log)
            yield Server(url, process, log)


def index_documents(url: str, index: str, documents: Iterable[Mapping[str, Any]]) -> None:
    """Store the documents and make them searchable."""
    lines = ('{"create":{}}\n' + json.dumps(document) + "\n" for document in documents)
    while batch := "".join(islice(lines, 10_000)):
        answer = requests.post(
            f"{url}/{index}/_bulk?filter_path=errors,items.*.error",
            data=batch.encode(),
            headers={"Content-Type": "application/x-ndjson"},
            timeout=300,
        )
        if not answer.ok or answer.json()["errors"]:
            raise LabError(f"OpenSearch refused documents: {answer.text[:400]}")
    requests.post(f"{url}/{index}/_refresh", timeout=300)


def postgres_binaries() -> Path:
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    return Path(program("initdb", *map(str, debian))).resolve().parent


@contextmanager
def postgres(**settings: str | int) -> Iterator[Server]:
    """A database that trusts the user `postgres`. The URL is a connection string."""
    binaries, port = postgres_binaries(), free_port()
    with scratch("nobody") as folder:
        user, data, log = as_user("nobody"), folder / "data", folder / "postgres.log"
        run(*user, binaries / "initdb", "-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "-N", folder=folder)
        settings = {"listen_addresses": "127.0.0.1", "port": port, "fsync": "off", "lc_messages": "C", **settings}
        flags = [f"--{name}={value}" for name, value in settings.items()]
        command: list[str | Path] = [*user, binaries / "postgres", "-D", data, "-k", folder, *flags]
        with running(command, log, stop=signal.SIGQUIT) as process:
            wait_until(lambda: b"ready to accept connections" in log.read_bytes(), process, log)
            yield Server(f"postgresql://postgres@127.0.0.1:{port}/postgres", process, log)
