"""The only layer that wires configuration, sources and the state machine."""
