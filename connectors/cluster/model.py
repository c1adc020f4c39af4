"""What is kept of a cluster's objects."""

from connectors.query import Frozen


class Cluster(Frozen):
    context: str = ""
