"""Labelled runs for training: a folder of run files and a `truth.json`."""

from pathlib import Path

from pydantic import BaseModel, NonNegativeInt, TypeAdapter, ValidationError

from ops_rca.runs.features import analyse
from ops_rca.runs.readers import read_run
from ops_rca.runs.training import Example
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files.text import read_json


class Label(BaseModel):
    step: NonNegativeInt
    path: tuple[NonNegativeInt, ...] = ()
    task: str | None = None  # runs that share it stay in one fold; by default, the run's task or first request


def read_examples(folder: Path) -> list[Example]:
    """In the order of `truth.json`, whose keys are file names with or without their suffix."""
    truth = folder / "truth.json"
    try:
        labels = TypeAdapter(dict[str, Label]).validate_python(read_json(truth))
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"]))
        raise InputError(f'{truth}: {where}: {error.errors()[0]["msg"]}; expected {{"run": {{"step": 3}}}}') from None
    files = {name: path for path in sorted(folder.iterdir()) for name in (path.stem, path.name)}
    examples = []
    for name, label in labels.items():
        if name not in files:
            raise InputError(f"{truth}: labels {name}, but the folder has no such run")
        run = read_run(files[name])
        if (last := max([label.step, *label.path])) >= len(run.steps):
            raise InputError(f"{truth}: {name} has steps 0 to {len(run.steps) - 1}, and no step {last}")
        request = next((step.text for step in run.steps if step.role == "user"), name)
        examples.append(Example(analyse(run), label.step, label.task or run.task or request, label.path))
    return examples
