"""Real faults in real programs, on this machine alone."""
