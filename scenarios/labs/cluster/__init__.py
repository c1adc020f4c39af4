"""Broken and healthy clusters on a real Kubernetes control plane, with a stand-in for the kubelet."""

from ops_rca_scenarios.labs.cluster.plan import fault_of
from ops_rca_scenarios.labs.cluster.recording import record

__all__ = ["fault_of", "record"]
