"""What really happened in a simulation, and its form as `expect.yaml`."""

from dataclasses import dataclass, field
from typing import Any

import yaml

# A simulated fault often has several true paths, as over equal-cost links, and the truth holds one of them.
MIN_PATH_CLOSENESS = 0.5


@dataclass
class Cause:
    entities: list[str]  # any of them is right, such as either end of a link
    mechanisms: list[str]
    path: list[str]
    actions: list[str]
    action_on: list[str] = field(default_factory=list)  # if not on the entity at fault

    def as_expected(self) -> dict[str, Any]:
        expected = {"entity": self.entities, "mechanism": self.mechanisms, "path": self.path}
        return _filled(expected | {"action": self.actions, "action_on": self.action_on})


@dataclass
class Truth:
    causes: list[Cause] = field(default_factory=list)
    verdicts: list[str] = field(default_factory=lambda: ["confirmed"])
    innocent: list[str] = field(default_factory=list)
    unobserved: list[str] = field(default_factory=list)

    def hide(self, entity: str) -> "Truth":
        """The truth once the culprit has no telemetry: it may be suspected at most, and must be named as unknown."""
        return Truth([Cause([entity], [], [], [])], ["unknown", "suspected"], self.innocent, [entity])

    def to_yaml(self, description: str) -> str:
        guilty = {entity for cause in self.causes for entity in cause.entities}
        content: dict[str, Any] = {
            "version": 1,
            "description": description,
            "verdict": self.verdicts,
            "causes": [cause.as_expected() for cause in self.causes],
            "must_cite": self._citations(),
            "must_not_blame": sorted(set(self.innocent) - guilty),
            "must_list_as_unknown": self.unobserved,
            "min_path_closeness": MIN_PATH_CLOSENESS if any(cause.path for cause in self.causes) else None,
        }
        return yaml.safe_dump(_filled(content), sort_keys=False, default_flow_style=None, width=120)

    def _citations(self) -> list[dict[str, list[str]]]:
        if "confirmed" not in self.verdicts:
            return []
        citations = [
            {"entity": list(cause.entities), "source": sources}
            for cause in self.causes
            for sources in (["metrics"], ["logs", "changes"])
        ]
        return [*citations, {"entity": self.causes[0].path[-1:], "source": ["metrics", "logs"]}]


def _filled(content: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in content.items() if value}
