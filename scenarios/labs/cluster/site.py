"""One seeded cluster, as it is designed before anything runs."""

import base64
import copy
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

from ops_rca_scenarios.labs.cluster.applications import Application, Link, Part
from ops_rca_scenarios.labs.cluster.control_plane import Object
from ops_rca_scenarios.labs.cluster.nodes import Node
from ops_rca_scenarios.labs.cluster.objects import make, name_of, template_of
from ops_rca_scenarios.labs.cluster.programs import Program, World

MINUTE, HOUR, DAY = 60, 3600, 86400


@dataclass(frozen=True)
class Times:
    founded: float
    installed: float
    cron: float
    release: float  # a harmless one
    fault: float
    noticed: float
    end: float

    @staticmethod
    def draw(rng: Random, end: float) -> "Times":
        fault = (end // MINUTE - rng.randint(6, 28)) * MINUTE
        return Times(
            founded=end - rng.randint(20 * DAY, 70 * DAY),
            installed=end - rng.randint(3 * DAY, 9 * DAY),
            cron=fault - rng.randint(3, 11) * HOUR,
            release=fault - rng.randint(3 * MINUTE, 25 * MINUTE),
            fault=fault,
            noticed=fault + rng.randint(MINUTE, 4 * MINUTE),
            end=end,
        )


@dataclass
class Unit:
    """A part of the application, with its objects."""

    part: Part
    name: str
    namespace: str
    selector: dict[str, str]
    workload: Object = field(default_factory=dict)
    service: Object = field(default_factory=dict)
    extras: list[Object] = field(default_factory=list)

    @property
    def spec(self) -> Object:
        spec: Object = template_of(self.workload)["spec"]
        return spec

    @property
    def container(self) -> Object:
        container: Object = self.spec["containers"][0]
        return container

    @property
    def is_own(self) -> bool:
        return self.part.runtime in ("go", "java", "node", "python")

    def extra(self, kind: str, suffix: str, **body: object) -> Object:
        """Its ConfigMap, Secret or the like of that name, made on first use."""
        name = f"{self.name}-{suffix}" if suffix else self.name
        for item in self.extras:
            if (item["kind"], name_of(item)) == (kind, name):
                return item
        self.extras.append(make(kind, name, self.namespace, self.selector, **body))
        return self.extras[-1]

    def add_env(self, name: str, value: str | Object) -> None:
        entry = {"name": name, "value" if isinstance(value, str) else "valueFrom": value}
        self.container.setdefault("env", []).append(entry)

    def add_secret(self, variable: str, value: str) -> Object:
        secret, key = self.extra("Secret", "credentials", data={}), variable.lower().replace("_", "-")
        secret["data"][key] = base64.b64encode(value.encode()).decode()
        self.add_env(variable, {"secretKeyRef": {"name": name_of(secret), "key": key}})
        return secret

    def add_config(self, values: dict[str, str]) -> Object:
        config = self.extra("ConfigMap", "env", data={})
        config["data"] |= values
        if (source := {"configMapRef": {"name": name_of(config)}}) not in self.container.setdefault("envFrom", []):
            self.container["envFrom"].append(source)
        return config

    def add_volume(self, name: str, where: str, source: Object | None) -> None:
        if source:
            self.spec.setdefault("volumes", []).append({"name": name, **source})
        self.container.setdefault("volumeMounts", []).append({"name": name, "mountPath": where})

    def draft(self) -> "Unit":
        """A copy to edit into the next version."""
        return copy.deepcopy(self)


@dataclass
class Site:
    application: Application
    rng: Random
    times: Times
    namespaces: tuple[str, ...]
    release: str
    world: World = field(default_factory=World)
    nodes: list[Node] = field(default_factory=list)
    units: dict[str, Unit] = field(default_factory=dict)
    old: list[Object] = field(default_factory=list)  # there since the cluster was founded
    shared: list[Object] = field(default_factory=list)  # installed with the application
    planted: list[str] = field(default_factory=list)

    def objects(self) -> list[Object]:
        """The application, with what pods refer to before the pods."""
        units = self.units.values()
        extras = [item for unit in units for item in (*unit.extras, unit.service) if item]
        return [*self.shared, *extras, *(unit.workload for unit in units)]

    def secret(self) -> str:
        self.planted.append("".join(self.rng.choices("abcdefghjkmnpqrstuvwxyzABCDEFGHJKMNPQRSTUVWXYZ23456789", k=22)))
        return self.planted[-1]

    def program(self, unit: Unit) -> Program:
        return self.world.images[unit.container["image"]]

    def remodel(self, unit: Unit, **changes: Any) -> None:
        self.world.images[unit.container["image"]] = replace(self.program(unit), **changes)

    def next_release(self, unit: Unit, **changes: Any) -> Unit:
        """A draft with a new image, which exists and differs by `changes`."""
        draft, (rest, _, patch) = unit.draft(), unit.container["image"].rpartition(".")
        draft.container["image"] = f"{rest}.{int(patch) + 1}"
        self.world.images[draft.container["image"]] = replace(self.program(unit), **changes)
        return draft

    def callers(self, unit: Unit) -> list[tuple[Unit, Link]]:
        return [(u, link) for u in self.units.values() for link in u.part.links if link.target == unit.part.key]

    def fronts(self, unit: Unit) -> list[Unit]:
        """The workloads that users meet and that depend on this one."""
        if unit.part.public:
            return [unit] if unit.service else []
        return [front for caller, _ in self.callers(unit) for front in self.fronts(caller)]
