"""Answer trace queries from files."""

from functools import cached_property

import polars as pl

from ops_rca_connectors.files.answers import FileConnector, Origin, grep
from ops_rca_connectors.files.formats.intake import Paths
from ops_rca_connectors.files.options import DEFAULTS, ReadOptions
from ops_rca_connectors.query import Query, SpanCount, TraceSample, Window
from ops_rca_connectors.reading import Gap, Reading
from ops_rca_connectors.traces import counting, sampling, table
from ops_rca_connectors.traces.span_rows import load_spans


def open_traces(paths: Paths, options: ReadOptions = DEFAULTS) -> "TraceFiles":
    return TraceFiles(*load_spans(paths, options))


class TraceFiles(FileConnector):
    kind = "traces"

    def __init__(self, origin: Origin, spans: pl.DataFrame) -> None:
        super().__init__(origin)
        self.spans = spans
        if spans.height:
            starts = spans["start"].to_numpy()
            self.span = Window(start=starts.min(), end=starts.max())

    def read(self, query: Query) -> Reading:
        match query:
            case TraceSample():
                return self._sample(query)
            case SpanCount():
                return self._count(query)
        return super().read(query)

    @cached_property
    def _outlines(self) -> pl.DataFrame:
        return sampling.outlines(self.spans)

    @cached_property
    def _serving(self) -> pl.DataFrame:
        spans, kinds = self.spans, self.spans["kind"]
        serves = kinds.is_in(counting.SERVING).fill_null(False)
        # Where an entity's spans have no kinds, it serves in those that have no parent of its own.
        if kinds.has_nulls():
            untold = ~spans["entity"].is_in(spans["entity"].filter(kinds.is_not_null()).unique().implode())
            own, parent = (table.key_of(name) ^ pl.col("entity").hash(3) for name in ("id", "parent"))
            serves |= untold & ~spans.select(parent.is_in(own.implode())).to_series()
        return spans.select("entity", "start", "duration", "failed").filter(serves & ~spans["picked"])

    def _sample(self, query: TraceSample) -> Reading:
        inside = pl.col("start").is_between(query.window.start, query.window.end)
        names = self.spans.select(pl.col("entity").filter(inside).unique().sort()).to_series().to_list()
        gaps, traces = self._unseen(query.window), []
        if query.limit > 0:
            near = sampling.near(self.spans, self._outlines, query.around)
            choice = sampling.choose(self._outlines.filter(inside), query.limit, near)
            gaps += [Gap(status="partial", reason=choice.loss, source=self.name)] if choice.loss else []
            traces = table.traces_of(self.spans, choice.picked)
        return self._answer(query, bool(names), gaps, traces=traces, entities=names, native=grep(self.origin.files, ()))

    def _count(self, query: SpanCount) -> Reading:
        window = query.window
        if not (steps := counting.steps_of(query)):
            return Reading.lacking(query, self.name, "failed", f"a step of {query.step:g} s is too fine")
        # The window is closed, so a span at its very end belongs to the last step.
        step = ((pl.col("start") - window.start) // query.step).cast(pl.Int64).clip(upper_bound=steps - 1)
        totals = (
            self._serving.filter(pl.col("start").is_between(window.start, window.end))
            .group_by("entity", step=step)
            .agg(spans=pl.len(), errors=pl.col("failed").sum(), seconds=pl.col("duration").sum())
        )
        series = counting.series_of(totals, query, self.span or window, lambda name: grep(self.origin.files, [name]))
        gaps = self._unseen(window) + self._over(len(series), query.limit, "series")
        return self._answer(query, bool(series), gaps, series=series[: query.limit], native=grep(self.origin.files, ()))
