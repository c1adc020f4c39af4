"""The small services that the labs run. Each is started as `python -m` and configured by its arguments."""
