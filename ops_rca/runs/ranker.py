"""A linear ranker over steps, kept in a plain JSON file."""

from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, FiniteFloat, ValidationError

from ops_rca.runs.features import FEATURES
from ops_rca_connectors.errors import InputError

MAX_CANDIDATES = 5
DEFAULT_WEIGHTS = Path(__file__).with_name("weights.json")


def softmax(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    raised: NDArray[np.float64] = np.exp(scores - scores.max())
    return raised / float(raised.sum())


class Ranker(BaseModel):
    schema_version: Literal[1] = 1
    provenance: dict[str, Any] = {}
    weights: dict[str, FiniteFloat]  # a feature that is not named counts for nothing

    @classmethod
    def load(cls, path: Path | None = None) -> "Ranker":
        path = path or DEFAULT_WEIGHTS
        try:
            ranker = cls.model_validate_json(path.read_bytes())
        except OSError as error:
            raise InputError(f"cannot read the weights in {path}: {error.strerror}") from error
        except ValidationError as error:
            problem = error.errors()[0]
            where = ".".join(map(str, problem["loc"]))
            raise InputError(
                f"{path} is not a weights file from `ops-rca trace-train`: {where} {problem['msg']}"
            ) from error
        if unknown := sorted(ranker.weights.keys() - set(FEATURES)):
            raise InputError(f"{path} weighs features that this version does not have: {', '.join(unknown)}")
        return ranker

    def rank(self, features: NDArray[np.float64]) -> list[tuple[int, float]]:
        """The leading steps, each with its share of the suspicion. Of equals, the earlier comes first."""
        shares = softmax(features @ np.array([self.weights.get(name, 0.0) for name in FEATURES]))
        return [(int(step), float(shares[step])) for step in (-shares).argsort(kind="stable")[:MAX_CANDIDATES]]
