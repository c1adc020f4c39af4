"""Which traces a sample holds. What became of a trace has no say, except for the few that are marked as picked."""

import zlib
from dataclasses import dataclass

import polars as pl

SPANS = 60_000
TRACE_SPANS = 10_000  # one trace of more would crowd out the rest
PICKED = 50
PICKED_SPANS = 10_000
SLICES = 20
NEAR_WEIGHT = 3  # traces that concern the symptom, for each one that does not


@dataclass(frozen=True)
class Choice:
    picked: dict[str, bool]  # for each trace of the sample
    too_large: int

    @property
    def loss(self) -> str | None:
        return f"traces of over {TRACE_SPANS:,} spans were left out: {self.too_large:,}" if self.too_large else None


def outlines(spans: pl.DataFrame) -> pl.DataFrame:
    """A row for each trace. `request` stands for the entity and operation with which it begins."""
    request = pl.col("entity").hash(1) ^ pl.col("name").hash(2)
    # The root, even if a child on a slow clock seems to begin before it.
    order = pl.col("start") * (1 + (pl.col("parent") != ""))
    return (
        spans.with_columns(request=request, order=order, end=pl.col("start") + pl.col("duration"))
        .group_by("trace")
        .agg(
            pl.col("request").min_by("order"),
            pl.col("start").min(),
            pl.col("end").max(),
            pl.col("failed", "picked").any(),
            size=pl.len(),
        )
    )


def near(spans: pl.DataFrame, traces: pl.DataFrame, entity: str | None) -> pl.Expr:
    """Whether a trace is of a kind of request that ever reaches the entity.

    Asking whether it did so itself would pass over the very requests that ended early.
    """
    if entity is None:
        return pl.lit(True)
    reaching = spans.filter(pl.col("entity") == entity)["trace"].unique()
    return pl.col("request").is_in(traces.filter(pl.col("trace").is_in(reaching.implode()))["request"].implode())


def choose(traces: pl.DataFrame, limit: int, is_near: pl.Expr) -> Choice:
    """From the outlines of the traces that begin in the window."""
    fitting = traces.filter(pl.col("size") <= TRACE_SPANS)
    too_large = traces.height - fitting.height
    start = pl.col("start")
    fitting = fitting.with_columns(
        # Not polars' hash, which may change with its version.
        lot=pl.Series([zlib.crc32(trace.encode()) for trace in fitting["trace"].to_list()], dtype=pl.UInt32),
        slice=((start - start.min()) / (start.max() - start.min() + 1e-3) * SLICES).floor(),
        near=is_near,
    ).sort("lot", "trace")
    fair = _in_turns(fitting.filter(~pl.col("picked")), limit, SPANS)
    rest = fitting.filter(~pl.col("trace").is_in(fair.implode()))
    failed = _in_turns(rest.filter("failed"), PICKED // 2, PICKED_SPANS // 2)
    rest = rest.filter(~pl.col("trace").is_in(failed.implode()))
    slowest = rest.sort(pl.col("end") - start, descending=True, maintain_order=True)
    slow = _in_turns(slowest, PICKED // 2, PICKED_SPANS // 2)
    return Choice(dict.fromkeys(fair, False) | dict.fromkeys([*failed, *slow], True), too_large)


def _in_turns(traces: pl.DataFrame, limit: int, spans: int) -> pl.Series:
    """Each slice of time gives its next trace in turn, so that a busy minute cannot crowd out a quiet one."""
    turn = pl.int_range(1, pl.len() + 1).over("slice", "near") * pl.when("near").then(1).otherwise(NEAR_WEIGHT)
    ordered = traces.sort(turn, maintain_order=True).head(max(limit, 0))
    return ordered.filter(pl.col("size").cum_sum() - pl.col("size") < spans)["trace"]
