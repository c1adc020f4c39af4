"""A small multi-agent LangGraph workload, and failures made by perturbing it."""
