"""A Kubernetes cluster as a source of state: its objects and their Events."""
