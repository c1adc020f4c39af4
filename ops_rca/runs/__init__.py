"""Failed AI-agent runs: the loop's second domain."""
