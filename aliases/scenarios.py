"""Installed by the wheel as `scenarios`, the short name of `ops_rca_scenarios`."""

from ops_rca_aliases import stand_in

stand_in(__name__)
