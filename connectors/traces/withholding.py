"""Traces without the spans of some entities."""

from collections.abc import Collection, Iterable

from ops_rca_connectors.traces.model import Span, Trace


def without_spans_of(traces: Iterable[Trace], entities: Collection[str]) -> tuple[Trace, ...]:
    """A call to one of them stays a call, so that its time and its failure are not taken for the caller's own."""
    return tuple(trace for one in traces if (trace := _without(one, entities)).spans)


def _without(trace: Trace, entities: Collection[str]) -> Trace:
    kept = {span.id: span for span in trace.spans if span.entity not in entities}
    if len(kept) == len(trace.spans):
        return trace
    for span in trace.spans:
        if span.entity not in entities or not (caller := kept.get(span.parent)) or caller.peer in entities:
            continue
        if caller.kind in ("client", "producer"):
            kept[caller.id] = caller.model_copy(update={"peer": span.entity})
        else:
            seen = span.model_dump(include={"id", "parent", "start", "duration", "failed"})
            kept[span.id] = Span(
                **seen, entity=caller.entity, replica=caller.replica, name="call", kind="client", peer=span.entity
            )
    return trace.model_copy(update={"spans": tuple(kept[span.id] for span in trace.spans if span.id in kept)})
