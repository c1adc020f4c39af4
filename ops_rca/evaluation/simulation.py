"""Write simulated scenarios for a user, never over anything that is there."""

import difflib
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import ops_rca_scenarios as scenarios
from ops_rca.evaluation import targets
from ops_rca.evaluation.expect import Expectation
from ops_rca.evaluation.layout import FILE_NAME
from ops_rca_connectors.errors import InputError
from ops_rca_scenarios.perturb import KINDS, Kind

ALL = "all"


def write_scenarios(names: Sequence[str], seeds: range, root: Path, perturb: str | None = None) -> Iterator[str]:
    """Yields a line for each scenario: its folder, or why it was left out."""
    for name in names:
        _check_choice(name, (*scenarios.NAMES, ALL), "scenario", "`ops-rca simulate` lists them")
    if perturb is not None:
        _check_choice(perturb, KINDS, "perturbation", f"there are {', '.join(KINDS)}")
    kind = next((kind for kind in KINDS if kind == perturb), None)
    chosen = scenarios.NAMES if ALL in names else dict.fromkeys(names)
    plan = [(name, seed, root / "-".join(filter(None, (name, str(seed), kind)))) for name in chosen for seed in seeds]
    if taken := next((folder for _, _, folder in plan if folder.exists()), None):
        raise InputError(f"{taken}: exists already; remove it, or give another --seed or --out")
    try:
        root.mkdir(parents=True, exist_ok=True)
        for name, seed, folder in plan:
            yield _write(name, seed, folder, kind)
    except OSError as error:
        raise InputError(f"{root}: cannot write there: {error.strerror}") from error


def _write(name: str, seed: int, folder: Path, kind: Kind | None) -> str:
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder.parent) as scratch:
        draft = scenarios.simulate(name, seed, Path(scratch, name))
        if kind:
            expectation = Expectation.load(draft / FILE_NAME)
            if not (perturbation := targets.choose(draft, expectation).get(kind)):
                return f"{name} is left out: {kind} has nothing to aim at in it"
            (draft / FILE_NAME).write_text(targets.apply(draft, expectation, perturbation).to_yaml(), encoding="utf-8")
        shutil.move(draft, folder)
    return str(folder)


def _check_choice(given: str, choices: Sequence[str], what: str, advice: str) -> None:
    if given not in choices:
        close = difflib.get_close_matches(given, choices, n=1)
        raise InputError(f"no {what} is called {given!r}; " + (f"did you mean {close[0]}?" if close else advice))
