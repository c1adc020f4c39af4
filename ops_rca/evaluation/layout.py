"""How a scenario is recognised on disk. pytest imports this at every start, so it stays light."""

from pathlib import Path

FILE_NAME = "expect.yaml"


def is_bundle(folder: Path) -> bool:
    return any((folder / name).is_file() for name in ("incident.json", "incident.json.gz"))
