"""Build the parcels stack, run it under load, inject faults and export each as a labelled bundle. Needs root."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from build import build
from export import write_json
from plan import LANES

# The PID namespace ends every program of a copy when its lane ends.
ISOLATED = ("nice", "-n", "-10", "unshare", "--net", "--mount", "--uts", "--pid", "--mount-proc", "--kill-child")


def merge(out: Path, results: list[Path]) -> None:
    """Add the new cases to truth.json and harm.json."""
    for part in ("truth", "harm"):
        path = out / f"{part}.json"
        known = json.loads(path.read_text()) if path.exists() else {}
        known |= {result.stem: json.loads(result.read_text())[part] for result in results}
        write_json(path, dict(sorted(known.items())))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="OUT_DIR")
    names = [case.name for lane in LANES for case in lane]
    parser.add_argument("--only", nargs="+", choices=names, metavar="CASE", help="record these, on one copy")
    options = parser.parse_args()
    lanes = [options.only] if options.only else [[case.name for case in lane] for lane in LANES]
    out = options.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="parcels-") as work:
        build(Path(work))
        command = [*ISOLATED, sys.executable, str(Path(__file__).with_name("lane.py")), work, str(out)]
        for running in [subprocess.Popen([*command, *lane]) for lane in lanes]:
            running.wait()
        results = list(Path(work).glob("*.json"))
        merge(out, results)
    wanted = sum(map(len, lanes))
    print(f"recorded {len(results)} of {wanted} cases")
    return int(len(results) < wanted)


if __name__ == "__main__":
    sys.exit(main())
