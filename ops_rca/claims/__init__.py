"""Check somebody else's story: a claim about the cause, or a proposed fix."""
