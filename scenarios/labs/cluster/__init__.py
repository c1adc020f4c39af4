"""Broken and healthy clusters on a real Kubernetes control plane, with a stand-in for the kubelet."""
