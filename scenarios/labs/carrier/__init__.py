"""Nine FRR routers and four customer hosts in network namespaces, with a fault that a seed picks."""

from scenarios.labs.carrier.batch import record
from scenarios.labs.carrier.plan import fault_of

__all__ = ["fault_of", "record"]
