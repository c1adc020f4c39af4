"""Say what the engine takes each series to mean."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from ops_rca.knowledge.packs import Family
from ops_rca.knowledge.roles import Roles
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files import limits
from ops_rca_connectors.files.text import read_text
from ops_rca_connectors.query import Frozen

Described = tuple[str, Mapping[str, str], str | None]  # a metric, its labels, and its type if the server states one


class SeriesRole(Frozen):
    metric: str
    labels: dict[str, str]
    role: str  # `unknown` if nothing gives it one, and `ignored` for bookkeeping
    family: Family
    source: str  # `user`, the name of a pack, or `guess`


class SeriesRoles(Frozen):
    series: tuple[SeriesRole, ...]


def roles_of(series: Iterable[Described], roles: Roles) -> list[SeriesRole]:
    found = []
    for metric, labels, type in series:
        meaning = roles.rule_for(metric, labels, type)
        family = roles.family_of(meaning, metric)
        found.append(
            SeriesRole(metric=metric, labels=dict(labels), role=meaning.role, family=family, source=meaning.source)
        )
    return found


def roles_in_file(path: Path, roles: Roles) -> SeriesRoles:
    found = roles_of(_exposed(path), roles)
    if not found:
        raise InputError(f"{path}: it holds no series; give it what an exporter's /metrics page prints")
    return SeriesRoles(series=tuple(found))


def _exposed(path: Path) -> Iterator[Described]:
    """Each series of a Prometheus or OpenMetrics page once, in its order.

    Lines are parsed one by one, because the parser would add `_total` to the names of a counter's samples.
    """
    types: dict[str, str] = {}
    seen = set()
    for number, line in enumerate(read_text(path, limits.DOCUMENT_BYTES).split("\n"), 1):
        if len(words := line.split()) == 4 and words[:2] == ["#", "TYPE"]:
            types[words[2].strip('"')] = words[3].lower()
        if not words or words[0].startswith("#"):
            continue
        try:
            (sample,) = (s for family in text_string_to_metric_families(line.strip()) for s in family.samples)
        except (ValueError, IndexError):
            raise InputError(
                f'{path}: line {number} is not in Prometheus\' text format, which is: name{{label="value"}} 1'
            ) from None
        if (key := (sample.name, *sorted(sample.labels.items()))) not in seen:
            seen.add(key)
            yield sample.name, sample.labels, _type_of(sample.name, types)


def _type_of(name: str, types: Mapping[str, str]) -> str | None:
    stem, _, ending = name.rpartition("_")
    if name in types:
        return {"counter": "counter", "gauge": "gauge", "summary": "gauge"}.get(types[name])
    is_part = ending in ("total", "sum", "count", "bucket") and types.get(stem) in ("counter", "histogram", "summary")
    return "counter" if is_part else None
