"""`expect.yaml`: what a diagnosis of the bundle beside it must say. A stored format, so fields are only ever added."""

import difflib
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, GetPydanticSchema, ValidationError, model_validator

from ops_rca.evaluation.layout import FILE_NAME as FILE_NAME
from ops_rca.model.report import Verdict
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files.text import plain_key, read_yaml

NO_MECHANISM = "none"
_KEYWORD_FIELDS = {"verdict", "source"}

T = TypeVar("T")
Name = Annotated[str, Field(min_length=1)]
Source = Literal["metrics", "logs", "changes", "topology", "state"]


def _as_list(value: object) -> list[object]:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]


def _one_or_many(core_schema: Any, handler: Any) -> dict[str, Any]:
    many = handler(core_schema)
    return {"anyOf": [many["items"], many, {"type": "null"}]}


# A person may write one value, a list or nothing.
Some = Annotated[list[T], BeforeValidator(_as_list), GetPydanticSchema(get_pydantic_json_schema=_one_or_many)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _as_people_type_it(cls, content: object) -> object:
        if not isinstance(content, dict):
            return content
        plain = {plain_key(key): value for key, value in content.items()}
        if len(plain) < len(content):
            raise ValueError("a key is given twice, in two spellings")
        if unknown := next((key for key in plain if key not in cls.model_fields), None):
            close = difflib.get_close_matches(unknown, cls.model_fields, n=1)
            advice = f"did you mean `{close[0]}`?" if close else f"the keys are {', '.join(cls.model_fields)}"
            raise ValueError(f"unknown key `{unknown}`; {advice}")
        if plain.get("version") == "1":
            plain["version"] = 1
        for key in _KEYWORD_FIELDS & plain.keys():
            plain[key] = [plain_key(word) if isinstance(word, str) else word for word in _as_list(plain[key])]
        return {key: value for key, value in plain.items() if value is not None}


class Cause(Strict):
    """One root cause."""

    entity: Some[Name]
    """The entity at fault. With a list, any one will do, such as either end of a link."""
    mechanism: Some[Name] = []
    """The accepted mechanisms. `none` means that no mechanism may be named."""
    path: Some[Name] = []
    """The entities from the cause to the symptom."""
    action: Some[Name] = []
    """The accepted kinds of restoration action, such as `rollback`."""
    action_on: Some[Name] = []
    """Where that action belongs, if not on the entity at fault."""

    @model_validator(mode="after")
    def _names_an_entity(self) -> Self:
        if not self.entity:
            raise ValueError("a cause needs an entity")
        return self


class Citation(Strict):
    """A check that must hold and be cited for the answer. Every field that is given must match."""

    entity: Some[Name] = []
    """The entity that the check observed; with a list, any one."""
    source: Some[Source] = []
    """The kind of source; with a list, any one."""
    contains: Name | None = None
    """Text in the check's query, summary or quoted lines, in any case."""

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        if not (self.entity or self.source or self.contains):
            raise ValueError("a citation needs an entity, a source or `contains`")
        return self


class Expectation(Strict):
    """What a diagnosis of the bundle beside this file must say."""

    version: Literal[1] = 1
    description: str = ""
    """For people; never graded."""
    verdict: Some[Verdict] = []
    """The accepted verdicts. While this is empty the scenario is unfilled, and is skipped."""
    causes: Some[Cause] = []
    """The true root causes; several for independent faults."""
    must_cite: Some[Citation] = []
    """Evidence without which a named cause does not pass."""
    must_not_blame: Some[Name] = []
    """Entities that may be neither a root cause nor the first suspect."""
    must_list_as_unknown: Some[Name] = []
    """Entities that the first three unknowns must name."""
    min_path_closeness: float = Field(default=1, ge=0, le=1)
    """How close the reported path must be to `path`: 1 is the same path, 0 is any."""
    max_queries: int | None = Field(default=None, gt=0)
    """The most queries that the diagnosis may spend."""

    @property
    def is_filled(self) -> bool:
        return bool(self.verdict)

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if not self.verdict and (self.causes or self.must_cite or self.must_not_blame or self.must_list_as_unknown):
            raise ValueError("it needs a `verdict` too")
        if "confirmed" in self.verdict and not self.causes:
            raise ValueError("the verdict `confirmed` needs `causes`")
        if self.verdict == ["no_incident"] and self.causes:
            raise ValueError("the verdict `no_incident` cannot have `causes`")
        for cause in self.causes:
            if set(cause.entity) <= set(self.must_not_blame):
                raise ValueError(f"{cause.entity[0]} is both a cause and in `must_not_blame`")
        return self

    @classmethod
    def load(cls, path: Path) -> Self:
        content = read_yaml(path)
        if not isinstance(content, dict | None):
            raise InputError(f"{path}: expected keys such as `verdict` and `causes`")
        try:
            return cls.model_validate(content or {})
        except ValidationError as error:
            raise InputError(f"{path}: {_first_problem(error)}") from error

    def to_yaml(self) -> str:
        content = {"version": self.version} | self.model_dump(exclude_defaults=True)
        return yaml.safe_dump(content, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120)


def _first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = ".".join(str(part) for part in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ")
    return f"`{place}`: {message}" if place else message


def unfilled(suggestion: Expectation | None = None) -> str:
    """The text of a file for a person to fill in. A suggestion stays commented out: a diagnosis is not the truth."""
    example = suggestion or Expectation(
        verdict=["confirmed"],
        causes=[Cause(entity=["NAME"], mechanism=["retry_storm"])],
        must_cite=[Citation(entity=["NAME"], source=["logs"])],
    )
    lines = [f"# {line}" for line in example.to_yaml().splitlines() if not line.startswith("version:")]
    advice = "# Once the cause is known, uncomment and correct the lines below. Until then this scenario is skipped."
    return "\n".join(["version: 1", advice, *lines, ""])
