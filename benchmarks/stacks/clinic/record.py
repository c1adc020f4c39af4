"""Record the clinic stack under faults, and write labelled bundles to OUT_DIR. Needs root; takes 70 minutes."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from export import export
from plan import LANES
from releases import build_all

ISOLATED = ["nice", "-n", "-10", "unshare", "--net", "--mount", "--uts", "--pid", "--mount-proc", "--kill-child"]


def record(work: Path, only: list[str]) -> bool:
    """Run the copies of the stack side by side. Return whether all of them finished."""
    take = time.strftime("%Y%m%d-%H%M%S")
    builds = work / f"{take}-builds"
    build_all(builds)
    lanes = []
    for index, cases in enumerate(LANES):
        if not only or any(case.name in only for case in cases):
            folder = work / f"{take}-{index}"
            folder.mkdir()
            script = Path(__file__).resolve().with_name("lane.py")
            lanes.append(subprocess.Popen([*ISOLATED, sys.executable, script, folder, builds, str(index), *only]))
    codes = [lane.wait() for lane in lanes]
    return not any(codes)


def main() -> None:
    names = [case.name for lane in LANES for case in lane]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="OUT_DIR")
    parser.add_argument("--work", type=Path, help="folder for the raw record; earlier takes in it are exported too")
    parser.add_argument("--only", nargs="+", default=[], choices=names, metavar="CASE", help="record only these cases")
    parser.add_argument("--export-only", action="store_true", help="record nothing; export what --work holds")
    options = parser.parse_args()
    if options.export_only and not options.work:
        parser.error("--export-only needs --work")
    work = (options.work or Path(tempfile.mkdtemp(prefix="clinic-"))).resolve()
    print(f"raw record: {work}", flush=True)
    finished = options.export_only or record(work, options.only)
    options.out.mkdir(parents=True, exist_ok=True)
    export(work, options.out)
    if not finished:
        sys.exit("a copy of the stack stopped early; its remaining cases are missing")


if __name__ == "__main__":
    main()
