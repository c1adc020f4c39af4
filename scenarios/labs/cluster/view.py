"""The cluster's objects at one moment."""

from collections import defaultdict
from collections.abc import Iterable

from ops_rca_scenarios.labs.cluster.control_plane import Object
from ops_rca_scenarios.labs.cluster.objects import name_of, namespace_of, selects, template_of


class View:
    def __init__(self, items: Iterable[Object]) -> None:
        self._kinds: dict[str, dict[tuple[str, str], Object]] = defaultdict(dict)
        for item in items:
            self._kinds[item["kind"]][namespace_of(item), name_of(item)] = item

    def all(self, kind: str, namespace: str | None = None) -> list[Object]:
        return [item for (home, _), item in self._kinds[kind].items() if namespace in (None, home)]

    def get(self, kind: str, namespace: str, name: str) -> Object:
        """Empty when there is none."""
        return self._kinds[kind].get((namespace, name), {})

    def live(self, item: Object) -> Object:
        return self.get(item["kind"], namespace_of(item), name_of(item))

    def pods(self, workload: Object) -> list[Object]:
        selector = workload["spec"].get("selector") or {"matchLabels": template_of(workload)["metadata"]["labels"]}
        return [pod for pod in self.all("Pod", namespace_of(workload)) if selects(selector, pod)]

    def versions(self) -> set[tuple[str, str]]:
        return {(kind, item["metadata"]["resourceVersion"]) for kind in self._kinds for item in self.all(kind)}
