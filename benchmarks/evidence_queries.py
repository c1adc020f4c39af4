"""Paste every evidence query into real Prometheus and OpenSearch, and compare the answers with the quoted numbers.

    python -m benchmarks.evidence_queries FOLDER ...

A folder is a bundle, or holds bundles. Each is loaded into the servers and diagnosed from them.
Exits 1 on any difference.
"""

import argparse
import sys
from collections import Counter
from itertools import cycle
from pathlib import Path

from benchmarks.live_cases import LABELS, LAYOUTS
from ops_rca.api.diagnosis import diagnose
from ops_rca.config import load_settings
from ops_rca_scenarios.labs.processes import scratch
from tests.support.pasting import Reader, scrape_interval
from tests.support.servers import live_bundle


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    bundles = [path.parent for folder in parser.parse_args().folders for path in sorted(folder.rglob("incident.json"))]
    totals: Counter[str] = Counter()
    with scratch() as journal:
        patience = {"prometheus": {"timeout": 60}, "elasticsearch": {"timeout": 60}}
        for bundle, label, layout in zip(bundles, cycle(LABELS), cycle(LAYOUTS), strict=False):
            with live_bundle(bundle, label, layout) as live:
                servers = {name: {"url": live.keywords[name], **more} for name, more in patience.items()}
                settings = load_settings(data_dir=journal, budget={"seconds": 600, "source_seconds": 300}, **servers)
                devices = {"devices": bundle} if (bundle / "configs").is_dir() else {}
                report = diagnose(live.title, config=settings, **live.keywords | dict.fromkeys(servers) | devices)
                reader = Reader(scrape_interval(bundle), live.prometheus, live.elasticsearch)
                faults = reader.faults_in(report)
            totals += reader.checked + Counter(cases=1, differences=len(faults))
            print(f"{bundle.name:20} {report.verdict:12} {dict(reader.checked)}", *faults, sep="\n", flush=True)
    print(", ".join(f"{totals[name]} {name}" for name in ("cases", "queries", "figures", "differences")))
    return 0 if totals["figures"] and not totals["differences"] else 1


if __name__ == "__main__":
    sys.exit(main())
