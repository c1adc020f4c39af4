"""A small web shop on one host, its monitoring, and the faults that it suffers one after another."""
