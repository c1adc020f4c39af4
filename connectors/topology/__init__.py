"""Edges derived from metrics and logs, for teams with no topology file."""
