"""Installed by the wheel as `connectors`, the short name of `ops_rca_connectors`."""

from ops_rca_aliases import stand_in

stand_in(__name__)
