"""Record seeded cases into a folder."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ops_rca_scenarios.labs.cluster import bundle
from ops_rca_scenarios.labs.cluster.addons import REPLACED_CONTROLLERS
from ops_rca_scenarios.labs.cluster.clock import Clock
from ops_rca_scenarios.labs.cluster.control_plane import Object, control_plane
from ops_rca_scenarios.labs.cluster.plan import plan
from ops_rca_scenarios.labs.cluster.play import play
from ops_rca_scenarios.labs.cluster.site import DAY
from ops_rca_scenarios.labs.cluster.stage import Stage
from ops_rca_scenarios.labs.cluster.wipe import wipe
from ops_rca_scenarios.labs.processes import LabError, scratch


def record(seeds: Sequence[int], folder: Path, *, say: Callable[[str], None]) -> None:
    """Write a bundle for each seed, and truth.json beside them. What is said gives no fault away."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise LabError(f"{folder} is not an empty folder")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LabError(f"cannot make {folder}: {error.strerror}") from None
    truths: dict[str, Object] = {}
    seeds = list(dict.fromkeys(seeds))
    with recorder() as record_case:
        for number, seed in enumerate(seeds, 1):
            began, name = time.monotonic(), bundle.case_name(seed)
            try:
                truths[name] = record_case(seed, folder / name)
            except LabError as error:
                raise LabError(f"seed {seed}: {error}") from None
            # After each case, so that an interrupted recording can still be scored.
            (folder / "truth.json").write_text(json.dumps(dict(sorted(truths.items())), indent=1) + "\n")
            say(f"Recorded cluster {number} of {len(seeds)} in {time.monotonic() - began:.0f} s")


@contextmanager
def recorder() -> Iterator[Callable[[int, Path], Object]]:
    """One control plane for many cases. The function writes a seed's bundle and gives its truth."""
    started = int(time.time())
    with scratch() as home, control_plane(home, without=REPLACED_CONTROLLERS) as plane:

        def record_case(seed: int, folder: Path) -> Object:
            wipe(plane)
            case = plan(seed, end=started - 120)  # story time must lie before real time
            site = case.site
            # What the control plane made for itself, such as the default namespace, is a day older than the nodes.
            clock = Clock(site.times.end, [(started, site.times.founded - DAY)])
            stage = Stage(plane, clock, site.world, by_kubectl=site.application.labels != "helm")
            return bundle.write(case, stage, play(case, stage), folder)

        yield record_case
