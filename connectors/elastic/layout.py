"""Discover which fields hold the time, the entity, the level and the message, index by index."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import NamedTuple

from ops_rca_connectors.elastic.dsl import Field, all_of, any_of, between
from ops_rca_connectors.elastic.options import ElasticOptions
from ops_rca_connectors.elastic.transport import Json, Transport
from ops_rca_connectors.files.formats import log_details
from ops_rca_connectors.files.formats.fields import having
from ops_rca_connectors.live import NothingThere
from ops_rca_connectors.query import LogPattern, Window
from ops_rca_connectors.templates import FAILING_STATUS
from ops_rca_connectors.traces.elastic_forms import FORMS, form_of

# Each role's names, best first, as ECS, OpenTelemetry, Fluent Bit and home-made shippers spell them.
# `_` stands for any separator or none, `^` for the objects that shippers nest fields in, and `~` for any objects.
_NAMES = {
    "time": "@timestamp timestamp time @time ts date_time date log_time event_time created(_at)? ~timestamp",
    "ingested": "event_ingested ingest(ed|ion)?_(at|time|timestamp) received_at indexed_at",
    "message": "body_text message msg (json|log_processed)_(message|msg) log body "
    "(log_)?(line|text|content|message|msg) event_original",
    "level": "log_level severity_text level severity level_name lvl ^level log_syslog_severity_name ~level priority",
    "entity": "entity(_name)? ^service_name service svc app(lication)?(_name)? ^labels_app(_kubernetes_io/name)? "
    "^(k8s|kubernetes)_(deployment|statefulset|daemonset)_name ^(service|app) ^labels_com_docker_compose_service "
    "^pod(_name)? ^container_name job component service_type ^systemd_unit syslog_identifier "
    "device(_name)? ^host_name host node(_name)? instance",
    "odd entity": "~service_name ~labels_app ~pod_name ~container_name",
    "client": "postgresql_log_application_name application_name user_name usename",
    "cluster": "orchestrator_cluster_name ~k8s_cluster_name cluster",
    "environment": "service_environment ~deployment_environment(_name)? env(ironment)?",
    "namespace": "~(k8s|kubernetes)_namespace(_name)? orchestrator_namespace ~service_namespace namespace",
}
_PARENTS = r"(?:(?:resource|attributes|log|log_processed|json|data|fields|kubernetes|k8s|docker|container)[._@])*"
_PATTERNS = {
    role: [
        re.compile(name.replace("_", "[._@]?").replace("~", r"(?:.*\.)?").replace("^", _PARENTS), re.IGNORECASE)
        for name in names.split()
    ]
    for role, names in _NAMES.items()
}
# These describe the other end of a call, the shipper or the cloud that it runs in.
_FOREIGN = re.compile(
    r"(?:^|\.)(?:peer|destination|source|target|origin|agent|observer|data_stream|(?:namespace|node)_labels)[._]"
    r"|^(?:cloud|aws|gcp|googlecloud|azure|client|server|threat)\."
)
_HOST = re.compile(r"(?i)(?:device|host|node)(?:[._@]?name)?$|^instance$")
_DETAILS = {
    "errors": log_details.ERRORS,
    "method": log_details.METHOD,
    "path": log_details.PATH,
    "status": log_details.STATUS,
    "upstream": log_details.UPSTREAM,
    "duration": log_details.DURATION,
}
# Their documents have a status and a path too, and are no log lines.
_NOT_LOGS = re.compile(r"(?<![a-z])(?:traces?|spans?|jaeger|metrics|(?:heart|metric|packet)beat|synthetics)(?![a-z])")
_REQUEST_WORD = re.compile(r"status|[1-5][0-9]{2}|GET|POST|PUT|PATCH|DELETE|HEAD")
_MOST = {"message": 3, "level": 2, "entity": 16, "odd entity": 2, "client": 2}
_DATES = {"date", "date_nanos"}
_TEXTS = {"text", "match_only_text", "pattern_text"}
_KEYWORDS = {"keyword", "constant_keyword", "wildcard"}
_NUMBERS = {"long", "integer", "short", "byte"}
_FRACTIONS = {"float", "double", "half_float", "scaled_float"}
_MAX_SPARE = 40
_MAX_INDEX_CHARS = 3000  # the server refuses a request line over 4 kB


class Mapped(NamedTuple):
    kind: str
    is_searchable: bool
    is_aggregatable: bool


@dataclass(frozen=True)
class Layout:
    """Indices whose fields are alike. Where a role has several fields, the first that a line has counts."""

    time: str
    message: tuple[Field, ...]
    entity: tuple[Field, ...]
    level: tuple[Field, ...] = ()
    scope: tuple[tuple[Field, ...], ...] = ((), (), ())
    ingested: str | None = None
    details: tuple[str, ...] = ()  # fields that are read into the message; they need not be searchable
    errors: tuple[Field, ...] = ()  # where the words of an exception can be searched for
    request: tuple[Field, ...] = ()  # likewise those of a request
    status: tuple[Field, ...] = ()
    upstream: tuple[Field, ...] = ()
    clients: tuple[Field, ...] = ()  # on a server's lines, these name who was connected
    spare: tuple[Field, ...] = ()  # fields that might name the entity, if none of `entity` does
    index: str = ""
    left_out: int = 0  # indices that did not fit into `index`

    def lines_in(self, window: Window) -> Json:
        period = between(self.time, window.start, window.end)
        # A keyword that was too long to index does not "exist".
        if not all(field.is_text for field in self.message):
            return period
        return all_of([period, any_of(field.exists() for field in (*self.message, *self.errors, *self.status))])

    def matching(self, pattern: LogPattern, loosely: bool = False) -> Json:
        filters = []
        if words := [word for word in pattern.words if word]:
            filters.append(any_of(self._ways_to_hold(words, loosely)))
        if pattern.level is not None:
            filters.append(any_of(field.is_level(pattern.level) for field in self.level))
        return all_of(filters)

    def bare(self) -> "Layout":
        """For lines to which no other field was added, which take far fewer clauses to find."""
        return replace(self, errors=(), status=())

    def with_status(self, status: str) -> Json:
        return any_of([*(one.equals(status) for one in self.status), *(one.has_status(status) for one in self.message)])

    def _ways_to_hold(self, words: list[str], loosely: bool) -> Iterator[Json]:
        """In the message alone, or in what `log_details` adds to it."""

        def somewhere(word: str, fields: Iterable[Field]) -> Json:
            is_status = FAILING_STATUS.fullmatch(word)
            return any_of(field.has_status(word) if is_status else field.holds(word, loosely) for field in fields)

        for field in self.message:
            yield all_of(somewhere(word, [field]) for word in words)
        if self.errors:
            has_error = any_of(field.exists() for field in self.errors)
            yield all_of([has_error, *(somewhere(word, (*self.message, *self.errors)) for word in words)])
        if self.status and any(map(_REQUEST_WORD.fullmatch, words)):
            wanted = [any_of(field.exists() for field in self.status)]
            for word in words:
                if FAILING_STATUS.fullmatch(word):
                    wanted.append(any_of(field.equals(word) for field in self.status))
                elif word not in log_details.KEYS:
                    wanted.append(somewhere(word, (*self.request, *self.message, *self.errors)))
            yield all_of(wanted)


def discover(transport: Transport, options: ElasticOptions) -> tuple[list[Layout], list[str]]:
    """The layouts, and the indices that hold no logs we can read."""
    overview = transport.field_caps(options.index, "*")
    everything = overview.get("indices") or []
    indices = [name for name in everything if is_visible(name, options.index)]
    if not indices:
        raise NothingThere(f"no index in {options.url} matches {options.index!r}")
    capabilities = overview["fields"]
    if len(everything) > 1:
        # Which index lacks which field is asked only of the fields that matter, since there may be thousands.
        names = ",".join(_worth_asking(capabilities, options))
        capabilities = transport.field_caps(options.index, names, unmapped=True)["fields"] if names else {}
    grouped, skipped = defaultdict(list), []
    for index, types in types_by_index(capabilities, indices).items():
        # A span's status message would pass for a line.
        if not form_of(index, types) and (layout := _layout_of(types, options, not _NOT_LOGS.search(index))):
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
        names, left_out = addressed([index for index, _ in members], everything, options.index)
        spare = tuple(dict.fromkeys(field for _, fields in members for field in fields))[:_MAX_SPARE]
        layouts.append(replace(layout, index=names, left_out=left_out, spare=spare))
    return layouts, skipped


def is_visible(index: str, pattern: str) -> bool:
    return pattern != "*" or not re.match(r"\.(?!ds-)", index)


def _given(options: ElasticOptions, role: str) -> str | None:
    name: str | None = getattr(options, f"{role}_field", None)
    return name and name.removesuffix(".keyword")


def _named(names: Iterable[str], role: str, options: ElasticOptions) -> list[str]:
    ordered = sorted(names, key=lambda name: (len(name), name))
    if given := _given(options, role):
        return [name for name in ordered if name == given]
    found = (name for pattern in _PATTERNS[role] for name in ordered if pattern.fullmatch(name))
    return [name for name in dict.fromkeys(found) if not _FOREIGN.search(name)]


def _worth_asking(capabilities: Mapping[str, Json], options: ElasticOptions) -> list[str]:
    real = {name: set(types) for name, types in capabilities.items() if not name.startswith("_") and "," not in name}
    values = [name for name, types in real.items() if types - {"object", "nested"} and not name.endswith(".keyword")]
    names = [name for form in FORMS if real.keys() >= set(form.fields) for name in form.fields]
    names += [name for role in _NAMES for name in _named(values, role, options)[: 12 + _MOST.get(role, 0)]]
    names += [name for role in _DETAILS.values() for name in having(values, role)[:8]]
    names += [name for name, types in real.items() if types & _DATES][:10]
    names += sorted((name for name, types in real.items() if types & (_TEXTS | _KEYWORDS)), key=len)[: 2 * _MAX_SPARE]
    variants = (name + ending for name in names for ending in ("", ".keyword", ".raw", ".text"))
    asked = [name for name in dict.fromkeys(variants) if name in real]
    while len(",".join(asked)) + 2 * len(asked) > _MAX_INDEX_CHARS:
        asked.pop()
    return asked


def types_by_index(capabilities: Mapping[str, Json], indices: list[str]) -> dict[str, dict[str, Mapped]]:
    def able(about: Json, ability: str, index: str) -> bool:
        # The indices that are unable are listed only if some others are able.
        unable = about.get(f"non_{ability}_indices")
        return index not in unable if unable else bool(about.get(ability, True))

    types: dict[str, dict[str, Mapped]] = {index: {} for index in sorted(indices)}
    for name, variants in capabilities.items():
        for kind, about in variants.items():
            for index in about.get("indices") or indices:
                if index in types and kind != "unmapped" and not name.startswith("_"):
                    abilities = (able(about, ability, index) for ability in ("searchable", "aggregatable"))
                    types[index][name] = Mapped(kind, *abilities)
    return types


def _layout_of(mapped: Mapping[str, Mapped], options: ElasticOptions, has_requests: bool) -> Layout | None:
    """A field that is mapped but not searchable, as ECS maps `event.original`, fails any search that names it."""
    types = {name: one.kind for name, one in mapped.items() if one.is_searchable}

    def field(name: str) -> Field:
        whole = (f"{name}.keyword", f"{name}.raw") if types[name] in _TEXTS else (name,)
        exact = (one for one in whole if one in types and types[one] not in _TEXTS and mapped[one].is_aggregatable)
        return Field(name, next(exact, None), is_text=types[name] in _TEXTS)

    def fields(role: str, names: Iterable[str]) -> tuple[Field, ...]:
        return tuple(field(name) for name in _named(names, role, options)[: _MOST.get(role, 1)])

    def searched(*roles: str) -> tuple[Field, ...]:
        """ECS has a full-text twin of its long keywords, in which a word is cheap to find."""
        names = (f"{name}.text" if f"{name}.text" in types else name for role in roles for name in details[role])
        return tuple(field(name) for name in names if types.get(name) in _TEXTS | _KEYWORDS)

    dates = sorted(name for name, kind in types.items() if kind in _DATES)
    strings = [name for name, kind in types.items() if kind in _TEXTS | _KEYWORDS]
    strings = sorted(name for name in strings if name.rpartition(".")[0] not in strings)
    values = [name for name, one in mapped.items() if one.kind in _TEXTS | _KEYWORDS | _NUMBERS | _FRACTIONS]
    values = sorted(name for name in values if name.rpartition(".")[0] not in values)
    details = {role: having(values, names)[:6] for role, names in _DETAILS.items()}
    if not (has_requests and details["status"] and (details["method"] or details["path"] or details["duration"])):
        details = {role: names * (role == "errors") for role, names in details.items()}
    status = tuple(field(name) for name in details["status"] if name in types)
    ingested = _named(dates, "ingested", options)
    times = _named(dates, "time", options) or [name for name in dates if not options.time_field]
    message = fields("message", strings)
    if not message and not options.message_field:
        message = tuple(field(name) for name in strings if re.search(r"(?i)(?:message|msg|text|body|line)$", name))[:1]
    if not times or not (message or (status and not options.message_field)):
        return None
    level = fields("level", strings) or fields("level", (name for name, kind in types.items() if kind in _NUMBERS))
    entity = fields("entity", strings)
    if not options.entity_field:
        # A service's name under an unheard-of parent may be anybody's, so only a host's name counts for less.
        odd = fields("odd entity", set(strings) - {one.name for one in entity})
        entity = tuple(sorted((*entity, *odd), key=lambda one: bool(_HOST.search(one.name))))
    spare = [] if options.entity_field else [field(name) for name in sorted(strings, key=len)]
    return Layout(
        time=times[0],
        message=message,
        entity=entity,
        level=level,
        scope=tuple(fields(part, strings) for part in ("cluster", "environment", "namespace")),
        ingested=next((name for name in ingested if name != times[0]), None),
        details=tuple(name for names in details.values() for name in names),
        errors=searched("errors"),
        request=searched("method", "path", "upstream"),
        status=status,
        upstream=tuple(field(name) for name in details["upstream"] if name in strings),
        clients=fields("client", set(strings) - {one.name for one in entity}),
        spare=tuple(one for one in spare if one not in (*message, *level, *searched("upstream"))),
    )


def addressed(indices: list[str], everything: list[str], pattern: str) -> tuple[str, int]:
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
