"""What the hosts probe, and what came of it."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ops_rca_scenarios.labs.carrier import agent
from ops_rca_scenarios.labs.carrier.layout import DATABASE_PORT, HTTP_PORT, SITES, Site

MODULES = {
    "icmp": (0, ""),
    "http_2xx": (HTTP_PORT, "/healthz"),
    "http_download": (HTTP_PORT, "/catalog.bin"),
    "tcp_connect": (DATABASE_PORT, ""),
}


@dataclass(frozen=True)
class Probe:
    time: float
    source: Site
    target: Site
    module: str
    success: bool
    seconds: float

    def target_label(self, by_name: bool) -> str:
        if by_name:
            return self.target.host
        port, path = MODULES[self.module]
        endpoint = f"{self.target.address}:{port}" if port else self.target.address
        return f"http://{endpoint}{path}" if path else endpoint


def agent_command(jobs: Sequence[Sequence[object]]) -> list[str]:
    return [sys.executable, "-I", "-S", agent.__file__, json.dumps(jobs)]


def jobs_of(site: Site) -> list[Sequence[object]]:
    others = [other for other in SITES if other != site]
    return [
        ("serve", HTTP_PORT),
        ("serve", DATABASE_PORT),
        *(("probe", module, other.address, *where) for other in others for module, where in MODULES.items()),
    ]


def read(site: Site, log: Path) -> list[Probe]:
    sites = {other.address: other for other in SITES}
    # The last line may be half written.
    rows = [json.loads(line) for line in log.read_text().split("\n")[:-1] if line.startswith("[")]
    return [Probe(began, site, sites[address], module, ok, took) for began, module, address, ok, took in rows]
