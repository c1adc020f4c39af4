"""Roles of series and log lines, and the catalogue of mechanisms."""
