"""The typed language of checks, shared by the catalogue, claims and a model's proposals."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, model_validator

from ops_rca.model.finding import Direction
from ops_rca_connectors.query import Frozen

Place = Literal["origin", "dependency", "dependent", "sibling", "link_peer", "symptom"]
RoleNames = Annotated[tuple[str, ...], BeforeValidator(lambda names: (names,) if isinstance(names, str) else names)]


class Subject(Frozen):
    """Findings with any of these roles, from metrics or logs, at a place seen from the origin."""

    role: RoleNames
    at: Place = "origin"
    direction: Direction | None = None


class Shifted(Frozen):
    """A series with one of the roles, or with this metric name, left its baseline."""

    check: Literal["shifted"] = "shifted"
    role: RoleNames = ()
    metric: str | None = None
    at: Place = "origin"
    direction: Direction | None = None

    @model_validator(mode="after")
    def _has_subject(self) -> "Shifted":
        if not self.role and not self.metric:
            raise ValueError("shifted needs a role or a metric")
        return self


class _Lines(Frozen):
    role: RoleNames = ()
    phrase: str | None = None
    at: Place = "origin"

    @model_validator(mode="after")
    def _has_subject(self) -> "_Lines":
        if not self.role and not (self.phrase or "").strip():
            raise ValueError("a check on logs needs a role or a phrase")
        return self


class Logged(_Lines):
    """Log lines with one of the roles, or with this phrase, are new or surged."""

    check: Literal["logged"] = "logged"


class Absent(_Lines):
    """The logs are complete and such lines are neither new nor surging."""

    check: Literal["absent"] = "absent"


class NearLimit(Frozen):
    """Usage with this role reached its limit, or the server's refusals prove that it did."""

    check: Literal["near_limit"] = "near_limit"
    role: Literal["connections", "pool", "memory", "disk", "cpu", "link_traffic", "open_files"]
    at: Place = "origin"


class Precedes(Frozen):
    """`first` began before `then`. Onsets that overlap leave this unknown."""

    check: Literal["precedes"] = "precedes"
    first: Subject
    then: Subject


class Overlaps(Frozen):
    """`first` was going on for most of the time that `then` was; by default, the symptom."""

    check: Literal["overlaps"] = "overlaps"
    first: Subject
    then: Subject | None = None


class Repeats(Frozen):
    """Events with one of the roles happened at least this many times."""

    check: Literal["repeats"] = "repeats"
    role: RoleNames
    times: int = Field(default=3, ge=2)
    at: Place = "origin"


class Changed(Frozen):
    """A change before the onset is tied to it: by content with one of the roles, or, with no role, by its effect."""

    check: Literal["changed"] = "changed"
    role: RoleNames = ()
    at: Place = "origin"


class Climbs(Frozen):
    """A series with one of the roles rose step by step, and hardly ever fell back."""

    check: Literal["climbs"] = "climbs"
    role: RoleNames
    at: Place = "origin"


class SomeReplicas(Frozen):
    """Series with one of the roles shifted on some of the origin's replicas, and not on the others."""

    check: Literal["some_replicas"] = "some_replicas"
    role: RoleNames
    at: Literal["origin"] = "origin"


class StrayAddress(Frozen):
    """The origin fails to reach an address on which nothing is known to have listened."""

    check: Literal["stray_address"] = "stray_address"


class OnlyNamed(Frozen):
    """The origin has no telemetry, and is known by what its callers say."""

    check: Literal["only_named"] = "only_named"


class OnPath(Frozen):
    """The origin's port is on a link that carries the symptom's traffic."""

    check: Literal["on_path"] = "on_path"


class DiffersAcrossLink(Frozen):
    """The two ends of one of the origin's links have different values of this role."""

    check: Literal["differs_across_link"] = "differs_across_link"
    role: str


class SizeDependent(Frozen):
    """Large probes from the symptom's entity fail while small ones pass."""

    check: Literal["size_dependent"] = "size_dependent"


SingleCheck = Annotated[
    Shifted
    | Logged
    | Absent
    | NearLimit
    | Precedes
    | Overlaps
    | Repeats
    | Changed
    | Climbs
    | SomeReplicas
    | StrayAddress
    | OnlyNamed
    | OnPath
    | DiffersAcrossLink
    | SizeDependent,
    Field(discriminator="check"),
]


class AnyOf(Frozen):
    any_of: tuple[SingleCheck, ...] = Field(min_length=1)


Check = SingleCheck | AnyOf


def singles(check: Check) -> tuple[SingleCheck, ...]:
    return check.any_of if isinstance(check, AnyOf) else (check,)


def subjects(check: SingleCheck) -> list[Subject]:
    """The roles and places that a check looks at."""
    if isinstance(check, Precedes | Overlaps):
        return [subject for subject in (check.first, check.then) if subject]
    if isinstance(check, OnPath):
        return [Subject(role=(), at="link_peer")]
    if isinstance(check, DiffersAcrossLink):
        return [Subject(role=(check.role,), at="link_peer")]
    if isinstance(check, StrayAddress | OnlyNamed):
        return [Subject(role=())]
    if isinstance(check, SizeDependent):
        return [Subject(role=(), at="symptom")]
    return [Subject(role=(check.role,) if isinstance(check.role, str) else check.role, at=check.at)]
