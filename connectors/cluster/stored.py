"""Write what was read of a cluster into a bundle."""

import json
from collections.abc import Sequence
from pathlib import Path

from ops_rca_connectors.cluster.model import Cluster

FILE = "kubernetes.json"
API_VERSION, KIND = "ops-rca/v1", "ClusterState"


def write_cluster(clusters: Sequence[Cluster], folder: Path) -> None:
    """A `List` with one item for each cluster. It holds the model, and so no environment value but addresses."""
    items = [
        {"apiVersion": API_VERSION, "kind": KIND, "state": cluster.model_dump(mode="json", exclude_defaults=True)}
        for cluster in clusters
    ]
    (folder / FILE).write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}), encoding="utf-8")
