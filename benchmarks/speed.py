"""Time `ops-rca diagnose` on large bundles against parsing them with polars, and against pandas + BARO + Drain3.

    python benchmarks/speed.py [--peers-python PATH] [--only CASE ...] [--repeats N] [--keep FOLDER]

Each side is timed as a whole process, and again from when its modules are imported.
The peers need the `bench` dependency group. Exits 1 if a target is missed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
OPS_RCA = str(Path(sys.executable).with_name("ops-rca"))
# Series of 400 samples, log lines and entities that are added to the simulated incident, and whether its
# symptom depends on them.
CASES = {
    "small": (0, 0, 0, 0),
    "x0.1": (1_000, 120_000, 20, 0),
    "x1": (10_000, 1_200_000, 200, 0),
    "x1-linked": (10_000, 1_200_000, 200, 1),
    "x10": (100_000, 12_000_000, 2_000, 0),
    "graph": (10_000, 1_200_000, 5_000, 1),
}
WITH_TARGETS = ("x1", "x1-linked")
PARSE = """
import sys, time, polars as pl
began = time.perf_counter()
metrics = pl.read_csv(sys.argv[1] + "/metrics.csv.gz", schema_overrides={"value": pl.Float64})
logs = pl.read_ndjson(sys.argv[1] + "/logs.jsonl.gz")
print(time.perf_counter() - began)
"""
# Given no list of modules it writes one. Given the list, it imports them first, and runs nothing else beforehand.
IMPORTED = """
import contextlib, importlib, io, pathlib, sys, time
from ops_rca.cli import main, tune_process
tune_process()
modules, sys.argv = pathlib.Path(sys.argv[1]), ["ops-rca", *sys.argv[2:]]
for name in modules.read_text().split() if modules.exists() else ():
    importlib.import_module(name)
began = time.perf_counter()
with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(SystemExit):
    main()
print(time.perf_counter() - began)
modules.write_text(" ".join(name for name, one in sys.modules.items() if getattr(one, "__file__", None)))
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    gigabytes: float
    output: str

    @property
    def answer(self) -> str:
        report = json.loads(self.output)
        return " ".join([report["verdict"], *(f"{one['entity']}:{one['mechanism']}" for one in report["root_causes"])])


def run(*command: str | Path) -> Run:
    with tempfile.TemporaryDirectory() as data, tempfile.TemporaryFile() as errors:
        began = time.perf_counter()
        environment = os.environ | {"OPS_RCA_DATA_DIR": data}
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True, env=environment) as process:
            output = process.stdout.read() if process.stdout else ""
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        if status:
            errors.seek(0)
            sys.exit(f"{command[:2]} failed:\n{errors.read().decode()[-2000:]}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(seconds, usage.ru_utime + usage.ru_stime, peak_bytes / 1e9, output)


def median(runs: list[Run]) -> Run:
    return sorted(runs, key=lambda one: one.seconds)[len(runs) // 2]


def measure(folder: Path, case: str, repeats: int, peers_python: str | None) -> dict[str, Run]:
    bundle = folder / case
    if not (bundle / "logs.jsonl.gz").exists():
        run(sys.executable, HERE / "speed_data.py", bundle, *map(str, CASES[case]))
    commands = {
        "ops-rca": (OPS_RCA, "diagnose", "--bundle", bundle, "--format", "json"),
        "parse": (sys.executable, "-c", PARSE, bundle),
    }
    if case in WITH_TARGETS:
        (modules := folder / "modules.txt").unlink(missing_ok=True)
        commands["imported"] = (sys.executable, "-c", IMPORTED, modules, *commands["ops-rca"][1:])
        run(*commands["imported"])
    if case == "x10":
        del commands["parse"]  # no target needs it, and polars alone would hold every row at once
    # In turns, so that a busy spell of the machine hits both.
    rounds = [{name: run(*command) for name, command in commands.items()} for _ in range(repeats)]
    runs = {name: median([one[name] for one in rounds]) for name in commands}
    if case == "x1" and peers_python:
        runs["peers"] = run(peers_python, HERE / "speed_peer.py", bundle)
    for name, one in runs.items():
        answer = one.answer if name == "ops-rca" else ""
        print(
            f"{case:10} {name:8} {one.seconds:7.2f} {one.cpu_seconds:7.2f} {one.gigabytes:6.2f}  {answer}", flush=True
        )
    return runs


def targets(results: dict[str, dict[str, Run]], help_seconds: float) -> list[tuple[str, float, float]]:
    """What is measured, its figure, and the most that it may be."""
    ours = {case: runs["ops-rca"] for case, runs in results.items()}
    found = [("--help, seconds", help_seconds, 0.3)]
    for case in (case for case in WITH_TARGETS if case in ours):
        parse, imported = results[case]["parse"], results[case]["imported"]
        found.append((f"{case}: time / parse time", ours[case].seconds / parse.seconds, 3))
        found.append((f"{case}: the same, less imports", float(imported.output) / float(parse.output), 2.5))
    found += [(f"{case}: memory, GB", ours[case].gigabytes, 2) for case in ("x1", "x1-linked", "graph") if case in ours]
    if "graph" in ours and "x1-linked" in ours:
        # The bare parse reads no topology, so this case is held to its growth, with 25 times the entities.
        found.append(("graph / x1-linked: time", ours["graph"].seconds / ours["x1-linked"].seconds, 1.5))
    if "peers" in results.get("x1", {}):
        found.append(("x1: time / peers' time", ours["x1"].seconds / results["x1"]["peers"].seconds, 0.25))
    for less, more in (("x0.1", "x1"), ("x1", "x10")):
        if less in ours and more in ours:
            found.append((f"{more} / {less}: time", ours[more].seconds / ours[less].seconds, 10))
            found.append((f"{more} / {less}: memory", ours[more].gigabytes / ours[less].gigabytes, 10))
    if "small" in ours:
        found.append(
            ("answers unlike the small case's", sum(one.answer != ours["small"].answer for one in ours.values()), 0)
        )
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peers-python", help="a Python that has pandas, fse-baro and drain3")
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--repeats", type=int, default=3, help="the median run is shown")
    parser.add_argument("--keep", type=Path, help="keep the bundles here, and use them again")
    arguments = parser.parse_args()

    print(f"{'case':10} {'process':8} {'wall s':>7} {'CPU s':>7} {'GB':>6}  answer")
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        results = {case: measure(folder, case, arguments.repeats, arguments.peers_python) for case in arguments.only}
    found = targets(results, median([run(OPS_RCA, "--help") for _ in range(5)]).seconds)
    print()
    for name, figure, most in found:
        print(f"{name:36} {figure:6.2f}  at most {most:<5g} {'met' if figure <= most else 'MISSED'}")
    if not arguments.peers_python:
        print("The peers were not run: give --peers-python.")
    sys.exit(any(figure > most for _, figure, most in found))


if __name__ == "__main__":
    main()
