"""Find what is behind a proxy that logs no upstream: whoever serves the paths that it was asked for."""

import re
from collections.abc import Collection, Iterator, Mapping

from ops_rca_connectors.reading import Edge

_VARIABLE = re.compile(r"(?<=/)(?:[^/]*[0-9][^/]*|<[^/]*>|\{[^/]*\}|:[^/]+)(?=/|$)")
_EVERYBODY_HAS = re.compile(r"/(?:metrics|health\w*|ready\w*|live\w*|ping|status|favicon\.ico|robots\.txt|\*)?")


def by_routes(proxies: Collection[str], *served: Mapping[str, set[str]]) -> Iterator[Edge]:
    """The service that explains most of a proxy's paths comes first; one path that two serve shows nothing more."""
    shapes: dict[str, set[str]] = {}
    for entity, paths in (item for one in served for item in one.items()):
        masked = {_VARIABLE.sub("*", path) for path in paths}
        shapes.setdefault(entity, set()).update(shape for shape in masked if not _EVERYBODY_HAS.fullmatch(shape))
    services = {entity: found for entity, found in shapes.items() if entity not in proxies and found}
    for proxy in sorted(proxies):
        left = set(shapes.get(proxy, ()))
        while ranked := sorted((-len(left & own), name) for name, own in services.items() if _explains(own, left)):
            if len(ranked) > 1 and left & services[ranked[0][1]] == left & services[ranked[1][1]]:
                break  # either may be behind the other
            yield Edge(source=proxy, target=ranked[0][1], inferred=True)
            left -= services[ranked[0][1]]


def _explains(routes: set[str], paths: set[str]) -> bool:
    return len(routes & paths) >= min(2, len(routes))
