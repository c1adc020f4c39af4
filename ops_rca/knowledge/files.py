"""Load the catalogue's YAML files, ours and the user's."""

from pathlib import Path
from typing import TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files.text import read_yaml

HERE = Path(__file__).parent
Model = TypeVar("Model", bound=BaseModel)


def load_shipped(path: Path, model: type[Model]) -> Model:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return model.model_validate(yaml.load(path.read_text(encoding="utf-8"), Loader=loader))


def load_users(path: Path, model: type[Model]) -> Model:
    try:
        return model.model_validate(read_yaml(path))
    except ValidationError as error:
        # A union reports each of its arms; the deepest complaint is about the arm that was meant.
        problem = max(error.errors(), key=lambda found: (found["type"] == "union_tag_invalid", len(found["loc"])))
        place = ".".join(str(part) for part in problem["loc"] if "[" not in str(part)) or "the file"
        raise InputError(f"{path}: {place}: {problem['msg']}") from None
