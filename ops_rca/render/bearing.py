"""What a check means for the hypothesis that it is shown under. Its sentence is true whichever that is."""

from collections.abc import Container

from ops_rca.model.judgement import Bearing
from ops_rca.model.report import Evidence


def bearing(evidence: Evidence, against: Container[str] = ()) -> Bearing:
    """`against` is that field of the dismissal that cites the evidence."""
    if evidence.result == "unknown":
        return "undecided"
    return "rules_out" if evidence.result == "fails" or evidence.id in against else "supports"
