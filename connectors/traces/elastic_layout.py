"""Find the indices that hold spans, and say in the query DSL what `conventions` says of one span."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from ops_rca_connectors.elastic.dsl import all_of, any_of, between
from ops_rca_connectors.elastic.layout import Mapped, addressed, is_visible, types_by_index
from ops_rca_connectors.elastic.transport import Json, Transport
from ops_rca_connectors.query import Window
from ops_rca_connectors.traces.conventions import GRPC_FAULTS, GRPC_STATUS, HTTP_STATUS
from ops_rca_connectors.traces.elastic_forms import APM, APM_RESOURCE, JAEGER, MARKS, Form, form_of
from ops_rca_connectors.traces.services import SCOPE_KEYS

_ATTRIBUTES = ("span.kind", "otel.status_code", "error", "error.type", *HTTP_STATUS, GRPC_STATUS)
_OWN = ("kind", "status.code", "event.outcome", "tags", "tags.key", "process.tags", "process.tags.key")
_SERVING = ("Server", "Consumer", "SPAN_KIND_SERVER", "SPAN_KIND_CONSUMER")
_NUMBERS = ("long", "integer", "short", "byte")


@dataclass(frozen=True)
class SpanLayout:
    """Indices of one form whose fields are mapped alike."""

    form: Form
    exact: tuple[tuple[str, str], ...]  # each field that can be matched whole, and the name under which it can
    numbers: frozenset[str]
    nested: frozenset[str]  # Jaeger's lists of tags
    index: str = ""
    left_out: int = 0

    def field(self, name: str) -> str:
        return dict(self.exact)[name]

    def spans_in(self, window: Window) -> Json:
        period = between(self.form.time, window.start, window.end)
        return all_of([period, self._is("processor.event", ("transaction", "span"))]) if self.form is APM else period

    def of_services(self, services: Iterable[str]) -> Json:
        return self._is(self.form.service, services)

    def serving(self) -> Json:
        if self.form is APM:
            return self._is("processor.event", ["transaction"])
        return self._has("span.kind", ("server", "consumer")) if self.form is JAEGER else self._is("kind", _SERVING)

    def failed(self) -> Json:
        if self.form is APM:
            bad, good = (self._is("event.outcome", [outcome]) for outcome in ("failure", "success"))
        elif self.form is JAEGER:
            bad, good = (self._has("otel.status_code", [code]) for code in ("ERROR", "OK"))
        else:
            bad, good = self._is("status.code", ("2", "Error")), self._is("status.code", ("1", "Ok"))
        signs = [self._has(key, map(str, range(500, 600))) for key in HTTP_STATUS]
        if self.form is not APM:
            signs += [self._has(GRPC_STATUS, map(str, GRPC_FAULTS)), self._has("error", ["true"])]
            signs.append(self._has("error.type", None))
        return any_of([bad, all_of([any_of(signs)], without=[good])])

    def resource_fields(self, key: str) -> list[str]:
        return [self.field(name) for name in _resource_names(self.form, key) if name in dict(self.exact)]

    def with_resource(self, key: str, value: str) -> Json:
        flat = [self._is(name, [value]) for name in _resource_names(self.form, key)]
        return any_of([*flat, *self._in_list("process.tags", key, [value])])

    def _has(self, key: str, values: Iterable[str] | None) -> Json:
        """Whether the span's attribute has one of the values; with None, any."""
        wanted = None if values is None else list(values)
        names = [name for name in _spellings(self.form.attributes, key) if name in dict(self.exact)]
        flat = [{"exists": {"field": name}} if wanted is None else self._is(name, wanted) for name in names]
        return any_of([*flat, *self._in_list("tags", key, wanted)])

    def _in_list(self, path: str, key: str, values: list[str] | None) -> list[Json]:
        parts = [{"terms": {f"{path}.key": [key]}}, *([{"terms": {f"{path}.value": values}}] if values else [])]
        return [{"nested": {"path": path, "query": all_of(parts)}}] if path in self.nested else []

    def _is(self, name: str, values: Iterable[str]) -> Json:
        # A word in the search of a numeric field fails the whole search.
        wanted = [value for value in values if name not in self.numbers or value.isdecimal()]
        return {"terms": {self.field(name): wanted}} if wanted and name in dict(self.exact) else any_of([])


def _spellings(prefixes: Iterable[str], key: str) -> list[str]:
    return list(dict.fromkeys(prefix + spelt for prefix in prefixes for spelt in (key, key.replace(".", "@"))))


def _resource_names(form: Form, key: str) -> list[str]:
    return [APM_RESOURCE[key]] if form is APM and key in APM_RESOURCE else _spellings(form.resource, key)


def discover(transport: Transport, pattern: str) -> list[SpanLayout]:
    """It takes one request to learn that there are none."""
    overview = transport.field_caps(pattern, ",".join(MARKS), unmapped=True)
    everything = overview.get("indices") or []
    types = types_by_index(overview.get("fields") or {}, [name for name in everything if is_visible(name, pattern)])
    forms = {index: form for index, mapped in types.items() if (form := form_of(index, mapped))}
    grouped = defaultdict(list)
    for form in dict.fromkeys(forms.values()):
        indices = [index for index in forms if forms[index] is form]
        names = [*form.fields, *_OWN, *(name for key in _ATTRIBUTES for name in _spellings(form.attributes, key))]
        names += [name for key in SCOPE_KEYS for name in _resource_names(form, key)]
        # The star finds `.keyword` too.
        capabilities = transport.field_caps(pattern, ",".join(f"{name}*" for name in names), unmapped=True)["fields"]
        for index, mapped in types_by_index(capabilities, indices).items():
            if layout := _layout_of(form, names, mapped):
                grouped[layout].append(index)
    layouts = []
    for layout, indices in grouped.items():
        index, left_out = addressed(indices, everything, pattern)
        layouts.append(replace(layout, index=index, left_out=left_out))
    return layouts


def _layout_of(form: Form, names: list[str], mapped: Mapping[str, Mapped]) -> SpanLayout | None:
    usable = {name for name, one in mapped.items() if one.is_searchable and one.is_aggregatable}
    exact = {name: whole for name in names for whole in (name, f"{name}.keyword") if whole in usable}
    if not {form.trace, form.service, form.time} <= exact.keys() or not mapped[form.time].kind.startswith("date"):
        return None
    numbers = frozenset(name for name, whole in exact.items() if mapped[whole].kind in _NUMBERS)
    nested = frozenset(name for name in names if name in mapped and mapped[name].kind == "nested")
    return SpanLayout(form, tuple(exact.items()), numbers, nested)
