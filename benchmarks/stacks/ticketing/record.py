"""Record the ticketing cases into OUT_DIR. Needs root, and takes about 50 minutes."""

import argparse
import json
import secrets
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bundle import is_as_labelled, truth, write_bundle
from plan import COPIES
from play import play
from stack import install_libraries


def record(work: Path, only: list[str] | None) -> None:
    install_libraries(work)
    plans = [[case for case in cases if not only or case.name in only] for cases in COPIES]
    with ThreadPoolExecutor(len(plans)) as pool:
        for run in [pool.submit(play, work, copy, cases) for copy, cases in enumerate(plans) if cases]:
            run.result()


def export(work: Path, out: Path) -> None:
    """Add the captured cases to `out`, in place of earlier recordings of the same cases."""
    index = out / "truth.json"
    truths = json.loads(index.read_text()) if index.exists() else {}
    for case in (case for cases in COPIES for case in cases):
        path = work / f"{case.name}.capture"
        if not path.exists():
            continue
        capture = json.loads(path.read_text())
        if not is_as_labelled(case, capture):
            print(f"left out {case.name}: the load generator saw {capture['harm']}")
            continue
        answer = truth(case, capture)
        for old in [name for name in truths if truths[name]["fault"] == answer["fault"]]:
            shutil.rmtree(out / old)
            del truths[old]
        name = secrets.token_hex(5)
        write_bundle(out / name, case, capture)
        truths[name] = answer
    out.mkdir(parents=True, exist_ok=True)
    index.write_text(json.dumps(dict(sorted(truths.items())), indent=1) + "\n")


def main() -> None:
    names = [case.name for cases in COPIES for case in cases]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="OUT_DIR")
    parser.add_argument("--only", nargs="+", choices=names, metavar="CASE", help="record just these cases of plan.py")
    parser.add_argument("--export", type=Path, metavar="RUN_DIR", help="record nothing; export an earlier run")
    options = parser.parse_args()
    work = options.export or Path(tempfile.mkdtemp(prefix="ticketing-"))
    if not options.export:
        print(f"run folder: {work}", flush=True)
        record(work, options.only)
    export(work, options.out)


if __name__ == "__main__":
    main()
