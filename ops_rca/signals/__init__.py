"""Turn readings into findings."""
