"""Calls to the outside, such as to a model, that the journal keeps and a replay answers from it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from ops_rca.agent.run import Run

_current: ContextVar[Run | None] = ContextVar("run", default=None)


class NotRecordedError(LookupError):
    """A replay made a call that the recorded run did not make."""


def recorded_call(kind: str, request: Any, perform: Callable[[Any], Any]) -> Any:
    """Return `perform(request)`, with request and reply redacted and journalled. Both are JSON values.

    On replay `perform` is not called: the n-th call of a kind gets the n-th recorded reply. So `perform` should
    return failures, and anything it measures such as time and cost, as part of the reply. Outside a run this is a
    plain call.
    """
    run = _current.get()
    if run is None:
        return perform(request)
    sent, reply = run.world.call(kind, request, perform)
    run.recorder.event("call", call=kind, request=sent, reply=reply)
    return reply


@contextmanager
def recording(run: Run) -> Iterator[None]:
    token = _current.set(run)
    try:
        yield
    finally:
        _current.reset(token)
