"""Chat platforms, and the conversation that they share."""
