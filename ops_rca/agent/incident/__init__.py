"""The domain of incidents: what to read, and when to stop."""

from ops_rca.agent.incident.domain import IncidentDomain
from ops_rca.agent.incident.recheck import recheck
from ops_rca.agent.incident.state import IncidentState

__all__ = ["IncidentDomain", "IncidentState", "recheck"]
