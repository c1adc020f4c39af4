"""The faults. Each is a function that readies a healthy design for a variant, and returns how to break it."""
