"""Kinds of fault, and the claim that one of them began at an entity."""

from typing import Literal

from pydantic import Field, model_validator

from ops_rca.model.checks import Check, RoleNames
from ops_rca.model.finding import Direction
from ops_rca_connectors.query import Frozen


class Lever(Frozen):
    """Turning a setting with this role in this direction."""

    role: str
    direction: Direction


class Remedy(Frozen):
    """`{entity}`, `{port}` and `{place}` in the texts are replaced by the origin's."""

    kind: str = "inspect"  # of a `rollback` only `verify` is used, since the tie picks the change to undo
    operation: str  # `{place}` is the entity with its sick replicas
    verify: str
    look: dict[str, str] = {}  # a command that only reads, for each product, or for `any`


class Mechanism(Frozen):
    """One kind of fault, told in roles and never in entity names."""

    version: Literal[1] = 1
    name: str = Field(pattern=r"^[a-z][a-z0-9_]{0,59}$")
    title: str  # reads well in "<title> at <entity>"
    signs: RoleNames = ()  # it is considered where a finding has one of these roles
    requires: tuple[Check, ...] = ()
    stated: bool = False  # the state of a device or a cluster can show it, with no `requires`; shipped names only
    refuted_by: tuple[Check, ...] = ()
    context: tuple[Check, ...] = ()  # decide nothing; shown when a report rules this usual suspect out
    priority: int = 0  # where two hold at one origin, the higher names the fault
    remedy: Remedy | None = None
    fixes: tuple[Lever, ...] = ()  # a change of such a setting is tied to the fault, however old it is
    masks: tuple[Lever, ...] = ()

    @model_validator(mode="after")
    def _can_be_checked(self) -> "Mechanism":
        if not self.requires and not self.stated:
            raise ValueError("`requires` needs at least one check")
        return self


class Hypothesis(Frozen):
    """What every proposer emits. The causal graph supplies the route; ranking and verdict ignore `proposer`."""

    origin: str
    mechanism: Mechanism | None = None
    proposer: str = "graph"
    proposer_words: str | None = None
