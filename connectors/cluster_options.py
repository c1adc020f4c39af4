"""Settings of a Kubernetes cluster as a source of state."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from ops_rca_connectors.changes.options import Namespace
from ops_rca_connectors.query import Frozen


class ClusterOptions(Frozen):
    context: str | None = Field(None, pattern=r"\S", description="Of the kubeconfig.")
    file: Path | None = Field(None, description="As `kubectl get ... -o json` prints it.")
    namespaces: tuple[Namespace, ...] = Field((), description="Those to read from a context.")

    @model_validator(mode="after")
    def _names_one_cluster(self) -> Self:
        if (self.context is None) == (self.file is None):
            raise ValueError("give either a context or a file")
        return self
