"""Simulated services, queues, databases and caches."""
