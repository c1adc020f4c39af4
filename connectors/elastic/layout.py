"""Discover which fields hold the time, the entity, the level and the message, index by index."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from connectors.elastic.dsl import Field, all_of, any_of, between
from connectors.elastic.options import ElasticOptions
from connectors.elastic.transport import Json, Transport
from connectors.live import NothingThere
from connectors.query import LogPattern, Window

# Each role's names, best first, as ECS, OpenTelemetry, Fluent Bit and home-made shippers spell them.
# `_` stands for any separator or none, and `~` for any parent objects.
_NAMES = {
    "time": "@timestamp timestamp time @time ts date_time date log_time event_time created(_at)? ~timestamp",
    "ingested": "event_ingested ingest(ed|ion)?_(at|time|timestamp) received_at indexed_at",
    "message": "body_text message msg log body (log_)?(line|text|content|message|msg) event_original",
    "level": "log_level severity_text level severity level_name lvl log_syslog_severity_name ~level priority",
    "entity": "entity(_name)? ~service_name service svc app(lication)?(_name)? ~labels_app(_kubernetes_io/name)? "
    "~(k8s|kubernetes)_deployment_name fields_(service|app) ~pod(_name)? ~container_name job component "
    "device(_name)? ~host_name host node(_name)? instance",
    "cluster": "orchestrator_cluster_name ~k8s_cluster_name cluster",
    "environment": "service_environment ~deployment_environment(_name)? env(ironment)?",
    "namespace": "~(k8s|kubernetes)_namespace(_name)? orchestrator_namespace ~service_namespace namespace",
}
_PATTERNS = {
    role: [re.compile(name.replace("_", "[._]?").replace("~", r"(?:.*\.)?"), re.IGNORECASE) for name in names.split()]
    for role, names in _NAMES.items()
}
_MOST = {"message": 3, "level": 2, "entity": 8}
_DATES = {"date", "date_nanos"}
_TEXTS = {"text", "match_only_text", "pattern_text"}
_KEYWORDS = {"keyword", "constant_keyword", "wildcard"}
_NUMBERS = {"long", "integer", "short", "byte"}
_MAX_SPARE = 40
_MAX_INDEX_CHARS = 3000  # the server refuses a request line over 4 kB


@dataclass(frozen=True)
class Layout:
    """Indices whose fields are alike. Where a role has several fields, the first that a line has counts."""

    time: str
    message: tuple[Field, ...]
    entity: tuple[Field, ...]
    level: tuple[Field, ...] = ()
    scope: tuple[tuple[Field, ...], ...] = ((), (), ())
    ingested: str | None = None
    spare: tuple[Field, ...] = ()  # fields that might name the entity, if none of `entity` does
    index: str = ""
    left_out: int = 0  # indices that did not fit into `index`

    def lines_in(self, window: Window) -> Json:
        period = between(self.time, window.start, window.end)
        # A keyword that was too long to index does not "exist".
        if not all(field.is_text for field in self.message):
            return period
        return all_of([period, any_of(field.exists() for field in self.message)])

    def matching(self, pattern: LogPattern, loosely: bool = False) -> Json:
        filters = []
        if words := [word for word in pattern.words if word]:
            filters.append(any_of(all_of(field.holds(word, loosely) for word in words) for field in self.message))
        if pattern.level is not None:
            filters.append(any_of(field.is_level(pattern.level) for field in self.level))
        return all_of(filters)


def discover(transport: Transport, options: ElasticOptions) -> tuple[list[Layout], list[str]]:
    """The layouts, and the indices that hold no logs we can read."""
    overview = transport.field_caps(options.index, "*")
    everything = overview.get("indices") or []
    indices = [name for name in everything if options.index != "*" or not re.match(r"\.(?!ds-)", name)]
    if not indices:
        raise NothingThere(f"no index in {options.url} matches {options.index!r}")
    capabilities = overview["fields"]
    if len(everything) > 1:
        # Which index lacks which field is asked only of the fields that matter, since there may be thousands.
        names = ",".join(_worth_asking(capabilities, options))
        capabilities = transport.field_caps(options.index, names, unmapped=True)["fields"] if names else {}
    grouped, skipped = defaultdict(list), []
    for index, types in _types_by_index(capabilities, indices).items():
        if layout := _layout_of(types, options):
            grouped[replace(layout, spare=())].append((index, layout.spare))
        else:
            skipped.append(index)
    if not grouped:
        raise NothingThere(
            f"no index of {options.index!r} in {options.url} has both a date field and a message field; "
            f"set time_field and message_field (indices: {', '.join(skipped[:5])})"
        )
    layouts = []
    for layout, members in grouped.items():
        names, left_out = _addressed([index for index, _ in members], everything, options.index)
        spare = tuple(dict.fromkeys(field for _, fields in members for field in fields))[:_MAX_SPARE]
        layouts.append(replace(layout, index=names, left_out=left_out, spare=spare))
    return layouts, skipped


def _given(options: ElasticOptions, role: str) -> str | None:
    name: str | None = getattr(options, f"{role}_field", None)
    return name and name.removesuffix(".keyword")


def _named(names: Iterable[str], role: str, options: ElasticOptions) -> list[str]:
    ordered = sorted(names, key=lambda name: (len(name), name))
    if given := _given(options, role):
        return [name for name in ordered if name == given]
    found = (name for pattern in _PATTERNS[role] for name in ordered if pattern.fullmatch(name))
    # These describe the other end of a call, or the shipper.
    foreign = r"(?:^|\.)(?:peer|destination|source|target|agent|observer|data_stream|namespace_labels)[._]"
    return [name for name in dict.fromkeys(found) if not re.search(foreign, name)]


def _worth_asking(capabilities: Mapping[str, Json], options: ElasticOptions) -> list[str]:
    real = {name: set(types) for name, types in capabilities.items() if not name.startswith("_") and "," not in name}
    names = [name for role in _NAMES for name in _named(real, role, options)[:12]]
    names += [name for name, types in real.items() if types & _DATES][:10]
    names += sorted((name for name, types in real.items() if types & (_TEXTS | _KEYWORDS)), key=len)[: 2 * _MAX_SPARE]
    asked = list(
        dict.fromkeys(full for name in names for full in (name, f"{name}.keyword", f"{name}.raw") if full in real)
    )
    while len(",".join(asked)) + 2 * len(asked) > _MAX_INDEX_CHARS:
        asked.pop()
    return asked


def _types_by_index(capabilities: Mapping[str, Json], indices: list[str]) -> dict[str, dict[str, str]]:
    types: dict[str, dict[str, str]] = {index: {} for index in sorted(indices)}
    for name, variants in capabilities.items():
        for kind, about in variants.items():
            for index in about.get("indices") or indices:
                if index in types and kind != "unmapped" and not name.startswith("_"):
                    types[index][name] = kind
    return types


def _layout_of(types: Mapping[str, str], options: ElasticOptions) -> Layout | None:
    def field(name: str) -> Field:
        if types[name] not in _TEXTS:
            return Field(name, name)
        exact = (f"{name}.{sub}" for sub in ("keyword", "raw") if types.get(f"{name}.{sub}") in _KEYWORDS)
        return Field(name, next(exact, None), is_text=True)

    def fields(role: str, names: Iterable[str]) -> tuple[Field, ...]:
        return tuple(field(name) for name in _named(names, role, options)[: _MOST.get(role, 1)])

    dates = sorted(name for name, kind in types.items() if kind in _DATES)
    strings = [name for name, kind in types.items() if kind in _TEXTS | _KEYWORDS]
    strings = sorted(name for name in strings if name.rpartition(".")[0] not in strings)
    ingested = _named(dates, "ingested", options)
    times = _named(dates, "time", options) or [name for name in dates if not options.time_field]
    message = fields("message", strings)
    if not message and not options.message_field:
        message = tuple(field(name) for name in strings if re.search(r"(?i)(?:message|msg|text|body|line)$", name))[:1]
    if not times or not message:
        return None
    level = fields("level", strings) or fields("level", (name for name, kind in types.items() if kind in _NUMBERS))
    spare = [] if options.entity_field else [field(name) for name in sorted(strings, key=len)]
    return Layout(
        time=times[0],
        message=message,
        entity=fields("entity", strings),
        level=level,
        scope=tuple(fields(part, strings) for part in ("cluster", "environment", "namespace")),
        ingested=next((name for name in ingested if name != times[0]), None),
        spare=tuple(one for one in spare if one not in (*message, *level)),
    )


def _addressed(indices: list[str], everything: list[str], pattern: str) -> tuple[str, int]:
    """A short way to name just these indices, and how many of the oldest it had to leave out."""
    if len(indices) == len(everything):
        return pattern, 0
    others = set(everything) - set(indices)
    names = indices
    if len(",".join(names)) > _MAX_INDEX_CHARS // 10 and pattern == "*":
        families = {index: re.sub(r"(?<=[-_.])[0-9][-0-9._]*$", "*", index) for index in indices}
        mixed = {family for family in set(families.values()) if any(fnmatchcase(other, family) for other in others)}
        hidden = {family for family in families.values() if family.startswith(".")}
        names = list(dict.fromkeys(index if family in mixed | hidden else family for index, family in families.items()))
    names = sorted(names, key=lambda name: ("*" in name, re.sub(r"\D", "", name)), reverse=True)
    total = len(names)
    while len(",".join(names)) > _MAX_INDEX_CHARS:
        names.pop()
    return ",".join(sorted(names)), total - len(names)
