"""The domain of incidents: what to read, and when to stop."""

from ops_rca.agent.incident.domain import Assessment, IncidentDomain
from ops_rca.agent.incident.recheck import recheck
from ops_rca.agent.incident.state import IncidentState

__all__ = ["Assessment", "IncidentDomain", "IncidentState", "recheck"]
