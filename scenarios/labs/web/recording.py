"""Record a run of the shop into a folder.

    truth.json                                    each window's fault, culprits, times and harm
    prometheus/, prometheus.yml, metadata.json    Prometheus's data and settings, and each target's HELP and TYPE lines
    logs.ndjson                                   the documents for OpenSearch, indexed when the folder is served
    spans.jsonl, topology.json                    the spans as OTLP JSON, and who uses whom
    raw-logs/, visits.ndjson                      the log files, and the load generator's record

Diagnosis follows the recording, so the servers also hold what came after a window's end.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from ops_rca_scenarios.labs.processes import LabError, NotInstalled, program, run
from ops_rca_scenarios.labs.web import host
from ops_rca_scenarios.labs.web.plan import CASES
from ops_rca_scenarios.labs.web.stack import check_installed

SECONDS = 44
_NAMESPACES = ("--net", "--mount", "--uts", "--ipc", "--pid", "--fork", "--mount-proc", "--kill-child")


def record(folder: Path, names: Sequence[str], seconds: int, tell: Callable[[str], None]) -> None:
    """Play the named windows, or all of them. Each lasts `seconds`, and so does the rest after it."""
    folder, project = folder.resolve(), Path(__file__).resolve().parents[3]
    if unknown := [name for name in names if name not in CASES]:
        raise LabError(f"no fault is called {unknown[0]!r}; choose from {', '.join(CASES)}")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise LabError(f"{folder} is not an empty folder")
    for path in (folder, project, Path(sys.prefix)):
        if any(path.is_relative_to(hidden) for hidden in host.HIDDEN):
            raise LabError(f"the shop has its own {', '.join(map(str, host.HIDDEN))}, and could not see {path}")
    check_installed()
    unshare = [program("unshare"), *_NAMESPACES]
    try:
        run(*unshare, "true")
    except LabError as error:
        raise NotInstalled(f"namespaces need root and a kernel that allows them: {error}") from None
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LabError(f"cannot make {folder}: {error.strerror}") from None

    tell("Starting the shop")
    timeline = [
        sys.executable,
        "-m",
        "ops_rca_scenarios.labs.web.timeline",
        str(folder),
        str(seconds),
        *(names or CASES),
    ]
    # The shell is process 1 there: it reaps orphans, and the kernel ends every other process when it ends.
    command = [*unshare, "sh", "-c", '"$@"; exit $?', "sh", *timeline]
    env = {"PATH": os.environ["PATH"], "TZ": "UTC", "LANG": "C.UTF-8", "PYTHONDONTWRITEBYTECODE": "1"}
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors, text=True, env=env, cwd=project
        ) as process,
    ):
        try:
            for line in process.stdout or ():
                tell(line.rstrip())
            process.wait()
        finally:
            process.kill()
        if process.returncode:
            errors.seek(0)
            raise LabError(errors.read().strip()[-1500:] or f"the recording ended with status {process.returncode}")
