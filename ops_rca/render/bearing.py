"""What a check means for the hypothesis that it is shown under. Its sentence is true whichever that is."""

from collections.abc import Container
from typing import Literal

from ops_rca.model.report import Evidence

Bearing = Literal["supports", "rules_out", "undecided"]


def bearing(evidence: Evidence, against: Container[str] = ()) -> Bearing:
    """`against` is that field of the dismissal or the verification that cites the evidence."""
    if evidence.result == "unknown":
        return "undecided"
    return "rules_out" if evidence.result == "fails" or evidence.id in against else "supports"
