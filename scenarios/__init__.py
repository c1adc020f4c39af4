"""Seeded incident simulators. They write a bundle and its truth, and know nothing of the engine that reads them."""

from pathlib import Path

from ops_rca_scenarios.network import catalogue as network
from ops_rca_scenarios.services import catalogue as services

SCENARIOS = {scenario.name: scenario for scenario in services.SCENARIOS + network.SCENARIOS}
NAMES = tuple(SCENARIOS)
RECORDED = {"carrier": Path(__file__).with_name("recorded") / "carrier"}


def simulate(name: str, seed: int, folder: Path | str) -> Path:
    """Write the scenario's bundle and `expect.yaml` into the folder. The same name and seed give the same files."""
    if name not in SCENARIOS:
        raise ValueError(f"no scenario is called {name!r}; there are: {', '.join(NAMES)}")
    folder = Path(folder)
    recording, truth = SCENARIOS[name].run(seed)
    recording.write(folder)
    (folder / "expect.yaml").write_text(truth.to_yaml(SCENARIOS[name].description), encoding="utf-8")
    return folder


if __name__ == "scenarios":  # imported from a checkout by the folder's name
    from ops_rca_aliases import stand_in

    stand_in(__name__)
