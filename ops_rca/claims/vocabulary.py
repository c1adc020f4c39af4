"""The topics that a claim can be about, and the kinds of entity that it can name."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import Field

from ops_rca.knowledge.files import load_shipped
from ops_rca.model.checks import SingleCheck
from ops_rca.model.finding import Direction
from ops_rca.model.hypothesis import Mechanism
from ops_rca_connectors.query import Frozen


class Topic(Frozen):
    """vocabulary.yaml explains the fields."""

    name: str
    says: str
    title: str = ""
    mechanism: str | None = None
    also: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    direction: Direction | None = None
    unless: tuple[SingleCheck, ...] = ()
    show: tuple[SingleCheck, ...] = ()
    plain: bool = False  # it says how something behaves, not what kind of fault it has
    either_end: bool = False
    aimed: bool = False
    callers: bool = False
    of_client: bool = False


class Kind(Frozen):
    name: str
    says: str
    names: str
    products: dict[str, str] = Field(default_factory=dict)


class _File(Frozen):
    version: Literal[1]
    topics: tuple[Topic, ...]
    kinds: tuple[Kind, ...]


@cache
def _shipped() -> _File:
    return load_shipped(Path(__file__).with_name("vocabulary.yaml"), _File)


@cache
def pattern(expression: str) -> re.Pattern[str]:
    r"""`\b` and `\w` are ASCII, so that a Latin word may touch Chinese; `\W` is spaces and punctuation alone."""
    return re.compile(expression.replace("\n", "").replace(r"\W", r"[ -/:-@\[-`{-~、。]"), re.ASCII)


@cache
def kinds() -> dict[str, Kind]:
    found = {}
    for kind in _shipped().kinds:
        found[kind.name] = kind.model_copy(update={"names": "|".join([kind.names, *kind.products.values()])})
        found |= {name: Kind(name=name, says=rf"\b({says})\b", names=says) for name, says in kind.products.items()}
    return found


def topics_for(mechanisms: Sequence[Mechanism]) -> list[Topic]:
    """The shipped topics, after one for each mechanism that they lack, which is known by its name and its title."""
    by_name = {mechanism.name: mechanism for mechanism in mechanisms}
    topics = []
    for topic in _shipped().topics:
        mechanism = by_name.get(topic.mechanism or topic.name)
        title = topic.title or (mechanism.title if mechanism else topic.name.replace("_", " "))
        topics.append(topic.model_copy(update={"mechanism": mechanism and mechanism.name, "title": title}))
    worded = {name for topic in topics for name in (topic.mechanism, *topic.also)}
    own = [
        Topic(name=m.name, title=m.title, mechanism=m.name, says=_spelled(m.name.replace("_", " "), m.title))
        for m in mechanisms
        if m.name not in worded
    ]
    return [*own, *topics]


def _spelled(*phrases: str) -> str:
    spellings = ["[ _-]".join(map(re.escape, phrase.lower().split())) for phrase in phrases if phrase.strip()]
    return rf"(?<!\w)({'|'.join(spellings)})(?!\w)"
