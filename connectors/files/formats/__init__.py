"""Parsers: from a file of any supported format to the rows that the connectors hold."""
