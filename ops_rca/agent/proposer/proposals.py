"""What a model may propose, and how that becomes a hypothesis with none of its text but its labelled own words."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from pydantic import BaseModel, Field, ValidationError, model_validator

from ops_rca.knowledge.catalogue import unknown_roles
from ops_rca.knowledge.roles import Roles
from ops_rca.model import checks as spec
from ops_rca.model.hypothesis import Hypothesis, Mechanism
from ops_rca.report import wording

PROPOSER = "model"
MAX_PROPOSALS = 3  # a round
MAX_CHECKS = 6
_WORDS = 400
# The schema holds the checks that the briefing explains, less the fields that it does not. The whole language has more
# unions than Anthropic compiles. Any check of the language is still read.
_OFFERED = ("Shifted", "Logged", "Precedes", "Overlaps", "NearLimit", "Repeats", "Changed")
_NOT_OFFERED = {"Subject": "direction", "Overlaps": "then", "Changed": "role"}


class ProposedCheck(BaseModel):
    check: spec.SingleCheck
    purpose: str = ""
    expected: str = ""

    @model_validator(mode="before")
    @classmethod
    def _nested(cls, raw: Any) -> Any:
        """Models often write a check's fields beside its purpose, and null for those that they do not use."""
        if not isinstance(raw, dict):
            return raw
        words = {key: raw[key] for key in ("purpose", "expected") if key in raw}
        check = raw["check"] if isinstance(raw.get("check"), dict) else raw
        return words | {"check": {key: value for key, value in check.items() if key not in words and value is not None}}


class Proposal(BaseModel):
    origin: str
    name: str
    reason: str
    requires: list[ProposedCheck] = Field(max_length=MAX_CHECKS)
    refuted_by: list[ProposedCheck] = Field(max_length=MAX_CHECKS)


class Proposals(BaseModel):
    """The schema is that of `Proposal`, but each is validated alone, so that one mistake does not cost the others."""

    hypotheses: list[Any]

    @classmethod
    def model_json_schema(cls, *arguments: Any, **options: Any) -> dict[str, Any]:
        schema = _Strict.model_json_schema(*arguments, **options)
        parts = schema["$defs"]
        parts["ProposedCheck"]["properties"]["check"] = {"anyOf": [{"$ref": f"#/$defs/{kind}"} for kind in _OFFERED]}
        for kind, field in _NOT_OFFERED.items():
            del parts[kind]["properties"][field]
        return schema


class _Strict(BaseModel):
    hypotheses: list[Proposal] = Field(max_length=MAX_PROPOSALS)


class UnusableError(ValueError):
    """Its message is ours, and quotes nothing that the model wrote."""


def parsed(raw: Any) -> Proposal:
    try:
        return Proposal.model_validate(raw)
    except ValidationError:
        raise UnusableError("it is not in the language of checks") from None


def hypothesis_of(
    proposal: Proposal, entities: Collection[str], roles: Roles, catalogue: Sequence[Mechanism]
) -> Hypothesis:
    """With a catalogue mechanism's name, or with no checks, it is only a place to try the catalogue at."""
    if proposal.origin not in entities:
        raise UnusableError("it names an entity that does not exist")
    lead = Hypothesis(origin=proposal.origin, proposer=PROPOSER, proposer_words=_words(proposal))
    name = re.sub(r"[^a-z0-9]+", "_", proposal.name.lower()).strip("_").removeprefix("model_")[:40]
    if not proposal.requires or any(mechanism.name == name for mechanism in catalogue):
        return lead
    # That lines are absent shows nothing at the origin, so it can only ever speak against a hypothesis.
    absences = [one.check for one in proposal.requires if isinstance(one.check, spec.Absent)]
    requires = tuple(one.check for one in proposal.requires if one.check not in absences)
    refuting = [spec.Logged(role=check.role, phrase=check.phrase, at=check.at) for check in absences]
    if not requires:
        raise UnusableError("it has no check on the origin's own data")
    mechanism = Mechanism(
        name=f"{PROPOSER}_{name or 'hypothesis'}",
        title="a fault",
        priority=-1,
        requires=requires,
        refuted_by=(*(one.check for one in proposal.refuted_by), *refuting),
    )
    if unknown_roles(mechanism, roles):
        raise UnusableError("it names a role that does not exist")
    return lead.model_copy(update={"mechanism": mechanism})


def _words(proposal: Proposal) -> str:
    text = "".join(char if char.isprintable() else " " for char in f"{proposal.name[:60]}: {proposal.reason}")
    return wording.clipped(text.replace('"', "'"), _WORDS)
