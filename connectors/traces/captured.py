"""The `spans.csv` of a captured bundle holds only samples. It must not be counted as if it held every span."""

from ops_rca_connectors.base import Connector
from ops_rca_connectors.capture.sidecar import RecordedReading, Sidecar
from ops_rca_connectors.files.answers import status_of
from ops_rca_connectors.live import covers
from ops_rca_connectors.query import Query, SpanCount, TraceSample
from ops_rca_connectors.reading import Gap, Reading
from ops_rca_connectors.traces import table
from ops_rca_connectors.traces.files import TraceFiles


def as_sampled(files: Connector, sidecar: Sidecar) -> Connector:
    """Spans that were put into the bundle afterwards are read as they are."""
    answers = [one for one in sidecar.answers if one.reading.query.source_kind == "traces"]
    return CapturedTraces(files, answers) if answers and isinstance(files, TraceFiles) else files


class CapturedTraces:
    local = True

    def __init__(self, files: TraceFiles, answers: list[RecordedReading]) -> None:
        self.name, self.kind = files.name, files.kind
        self._files = files
        self._answers = {one.reading.query.key: one for one in answers}

    def read(self, query: Query) -> Reading:
        if answer := self._answers.get(query.key):
            return self._repeat(answer)
        if isinstance(query, SpanCount):
            return Reading.lacking(query, self.name, "blind", "this count was not captured, only a sample of traces")
        sampled = (one.reading for one in self._answers.values() if isinstance(one.reading.query, TraceSample))
        reading = self._files.read(query)
        if around := [one for one in sampled if covers(one.query.window, query.window)]:
            return _with_gaps(reading, min((one.gaps for one in around), key=len))
        return _with_gaps(reading, (self._gap("not all of this time was captured"),))

    def _repeat(self, answer: RecordedReading) -> Reading:
        links = {trace: link for trace, _, link in answer.traces}
        traces = table.traces_of(self._files.spans, {trace: picked for trace, picked, _ in answer.traces}, links.get)
        lost = [self._gap(f"captured traces are no longer in {self.name}")] * (len(traces) < len(links))
        return _with_gaps(answer.reading.model_copy(update={"traces": tuple(traces)}), (*lost, *self._files.losses))

    def _gap(self, reason: str) -> Gap:
        return Gap(status="partial", reason=reason, source=self.name)


def _with_gaps(reading: Reading, more: tuple[Gap, ...]) -> Reading:
    if not more or reading.status in ("blind", "failed"):
        return reading
    gaps = tuple(dict.fromkeys((*reading.gaps, *more)))
    return reading.model_copy(update={"status": status_of(gaps, True), "gaps": gaps})
