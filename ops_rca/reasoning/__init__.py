"""Checks, causal graph, ranking and verdict: pure functions, no I/O."""
