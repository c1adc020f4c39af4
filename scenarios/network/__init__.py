"""A simulated mobile network: radio access, transport and core."""
