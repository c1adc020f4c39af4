"""Metrics from Prometheus, Thanos, Mimir and VictoriaMetrics."""
