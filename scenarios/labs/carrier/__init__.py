"""Nine FRR routers and four customer hosts in network namespaces, with a fault that a seed picks."""

from ops_rca_scenarios.labs.carrier.batch import record
from ops_rca_scenarios.labs.carrier.plan import fault_of

__all__ = ["fault_of", "record"]
