"""Change records from git, GitHub, Kubernetes and Grafana."""
