"""Diagnose every bundle in a folder twice, from its files and from real Prometheus and OpenSearch, and compare.

    python -m benchmarks.live_cases FOLDER [--only CASE ...] [--no-topology] [--verbose]

The entity label and the log layout change from case to case, and nothing is configured. With --no-topology the live
run gets no topology file, and only the first candidate is compared. Exits 1 on any difference.
"""

import argparse
import sys
import time
from itertools import cycle
from pathlib import Path

from ops_rca.api.diagnosis import diagnose
from ops_rca.config import Settings
from ops_rca_scenarios.labs.processes import scratch
from tests.support.live import first_candidate, outcome
from tests.support.servers import live_bundle

LABELS = ("service", "app", "job", "instance", "entity")
LAYOUTS = ("ecs", "otel", "fluent-bit", "plain")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", metavar="CASE")
    parser.add_argument("--no-topology", action="store_true")
    parser.add_argument("--verbose", action="store_true", help="print both headlines where they differ")
    options = parser.parse_args()
    bundles = sorted(path.parent for path in options.folder.glob("*/incident.json"))
    judge = first_candidate if options.no_topology else outcome
    results = []
    with scratch() as journal:
        settings = Settings(data_dir=journal)
        for bundle, label, layout in zip(bundles, cycle(LABELS), cycle(LAYOUTS), strict=False):
            if options.only and bundle.name not in options.only:
                continue
            offline = diagnose(bundle=bundle, config=settings)
            with live_bundle(bundle, label, layout, topology=not options.no_topology) as live:
                began = time.monotonic()
                report = diagnose(live.title, config=settings, **live.keywords)
                seconds = time.monotonic() - began
            results.append(same := judge(report) == judge(offline))
            verdict = f"same {judge(report)}" if same else f"DIFFERENT: live {judge(report)}, files {judge(offline)}"
            print(f"{bundle.name:14} {label:9} {layout:11} {seconds:5.1f} s  {verdict}", flush=True)
            if options.verbose and not same:
                for one in (report, offline):
                    print("   ", one.headline, one.unmet_rules, [unknown.summary for unknown in one.unknowns[:3]])
    print(f"{sum(results)} of {len(results)} are the same")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
