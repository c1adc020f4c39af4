"""A model that searches and proposes, and never decides."""

from ops_rca.agent.proposer.domain import ProposingDomain

__all__ = ["ProposingDomain"]
