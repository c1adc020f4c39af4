"""Distributed traces, from files and from servers."""
