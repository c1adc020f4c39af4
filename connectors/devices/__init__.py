"""Routers and switches as a source of state: their running configurations and routing tables, from files."""
