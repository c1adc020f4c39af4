"""Diagnose each window of the web lab as a user would, by default with two URLs alone, and mark the reports."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ops_rca.model.report import Report
from ops_rca.render.text import render_text
from ops_rca_scenarios.labs.processes import LabError
from ops_rca_scenarios.labs.web.serving import Sources
from ops_rca_scenarios.labs.web.truth import Window

NAMED_SHARE = 0.85
REPORT_SECONDS = 10
_GIVE_UP_SECONDS = 180

Given = Literal["traces", "topology"]
_FILES: dict[Given, str] = {"traces": "spans.jsonl", "topology": "topology.json"}


@dataclass(frozen=True)
class Result:
    window: Window
    seconds: float
    first_line: str
    verdict: str | None = None  # None when no report came
    causes: tuple[str, ...] = ()
    report: str = ""  # as JSON

    @property
    def confirmed_rightly(self) -> bool:
        return self.verdict == "confirmed" and bool(self.causes) and all(map(self._names_culprit, self.causes))

    @property
    def confirmed_wrongly(self) -> bool:
        return self.verdict == "confirmed" and not self.confirmed_rightly

    @property
    def is_right(self) -> bool:
        if not self.window.culprits:
            return self.verdict == "no_incident"
        is_incident = self.verdict not in (None, "no_incident")
        return is_incident and not self.confirmed_wrongly and self._names_culprit(self.first_line)

    def _names_culprit(self, text: str) -> bool:
        """As a whole name: `/v1/orders` is a route, and `web-1` is not `web`."""
        names = "|".join(map(re.escape, self.window.culprits))
        return bool(names and re.search(rf"(?<![\w-])(?<!\w/)(?<! /)({names})(?![\w-])", text, re.IGNORECASE))


def given_flags(folder: Path, given: Sequence[Given]) -> list[str]:
    """The flags that hand a recording's files to `diagnose`. An older recording has neither file."""
    flags = []
    for kind in dict.fromkeys(given):
        if not (path := folder / _FILES[kind]).is_file():
            raise LabError(f"{folder} has no {path.name}; record again to score with {kind}")
        flags += [f"--{kind}", str(path.resolve())]
    return flags


def diagnose_window(window: Window, sources: Sources, given: Sequence[Given] = ()) -> Result:
    """Runs the command, so the time includes its start. It sees none of the user's settings."""
    command = [sys.executable, "-c", "from ops_rca.cli import main; main()", "diagnose", "--entity", window.entity]
    command += ["--start", window.start.isoformat(), "--end", window.end.isoformat()]
    command += ["--prometheus", sources.prometheus, "--elasticsearch", sources.elasticsearch, "--format", "json"]
    command += given_flags(sources.folder, given)
    with tempfile.TemporaryDirectory(prefix="ops-rca-") as home:
        env = {"HOME": home} | {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
        began = time.monotonic()
        try:
            done = subprocess.run(command, cwd=home, env=env, capture_output=True, text=True, timeout=_GIVE_UP_SECONDS)
        except subprocess.TimeoutExpired:
            return Result(window, _GIVE_UP_SECONDS, "no report in time")
        seconds = time.monotonic() - began
    if done.returncode:
        return Result(window, seconds, "no report: " + done.stderr.strip().rpartition("\n")[2])
    report = Report.model_validate_json(done.stdout)
    first_line = render_text(report, color=False, width=1000).partition("\n")[0]
    causes = tuple(cause.entity for cause in report.root_causes)
    return Result(window, seconds, first_line, report.verdict, causes, done.stdout)


def describe(result: Result) -> str:
    window = result.window
    mark = "ok" if result.is_right else "WRONG" if result.confirmed_wrongly else "MISSED"
    culprit = window.culprits[0] if window.culprits else "healthy"
    lines = [
        f"{mark:6} {window.name} ({result.seconds:.1f} s)",
        f"  truth   {culprit}: {window.fault}; {window.during}",
        f"  report  {result.first_line}",
    ]
    if not window.is_proven:
        lines.append("  not counted: the visitors' record does not bear this window's label out")
    return "\n".join(lines)


def totals(results: Sequence[Result]) -> tuple[str, bool]:
    """The summary, and whether every aim is met. A wrong confirmation counts in any window."""
    counted = [result for result in results if result.window.is_proven]
    faults = [result for result in counted if result.window.culprits]
    healthy = [result for result in counted if not result.window.culprits]
    named, quiet = (sum(result.is_right for result in group) for group in (faults, healthy))
    wrong = sum(result.confirmed_wrongly for result in results)
    slowest = max((result.seconds for result in results), default=0)
    rows = {
        "First line names the culprit": f"{named} of {len(faults)}",
        "Confirmed rightly": f"{sum(result.confirmed_rightly for result in faults)} of {len(faults)}",
        "Confirmed wrongly": f"{wrong} of {len(results)}",
        "Healthy windows quiet": f"{quiet} of {len(healthy)}",
        "Slowest report": f"{slowest:.1f} s",
    }
    if left_out := len(results) - len(counted):
        rows["Windows not counted"] = str(left_out)
    is_accurate = bool(counted) and named >= NAMED_SHARE * len(faults) and not wrong and quiet == len(healthy)
    return "\n".join(f"{name:30}{value}" for name, value in rows.items()), is_accurate and slowest <= REPORT_SECONDS
