"""The state machine, with its guard, journal and proposers."""
