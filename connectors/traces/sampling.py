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
    # The root, even if a child on a slow clock seems to begin before it.
    order = pl.col("start") * (1 + (pl.col("parent") != ""))
    traces = (
        spans.select("key", "start", "failed", "picked", order=order, end=pl.col("start") + pl.col("duration"))
        .with_row_index("row")
        .group_by("key")
        .agg(
            pl.col("row").min_by("order"),
            pl.col("start").min(),
            pl.col("end").max(),
            pl.col("failed", "picked").any(),
            size=pl.len(),
        )
    )
    roots = spans.select("trace", "entity", "name")[traces["row"]]
    return traces.hstack(roots.select("trace", request=pl.col("entity").hash(1) ^ pl.col("name").hash(2)))


def near(spans: pl.DataFrame, traces: pl.DataFrame, entity: str | None) -> pl.Expr:
    """Whether a trace is of a kind of request that ever reaches the entity.

    Asking whether it did so itself would pass over the very requests that ended early.
    """
    if entity is None:
        return pl.lit(True)
    reaching = spans["key"].filter(spans["entity"] == entity).unique()
    return pl.col("request").is_in(traces.filter(pl.col("key").is_in(reaching.implode()))["request"].implode())


def choose(traces: pl.DataFrame, limit: int, is_near: pl.Expr) -> Choice:
    """From the outlines of the traces that begin in the window."""
    fitting = traces.filter(pl.col("size") <= TRACE_SPANS)
    too_large = traces.height - fitting.height
    start = pl.col("start")
    fitting = fitting.with_columns(
        # Not polars' hash, which may change with its version.
        lot=pl.Series(list(map(zlib.crc32, fitting["trace"].cast(pl.Binary).to_list())), dtype=pl.UInt32),
        slice=((start - start.min()) / (start.max() - start.min() + 1e-3) * SLICES).floor(),
        near=is_near,
    ).sort("lot", "start")
    fair = _in_turns(fitting.filter(~pl.col("picked")), limit, SPANS)
    rest = fitting.filter(~pl.col("key").is_in(fair["key"].implode()))
    failed = _in_turns(rest.filter("failed"), PICKED // 2, PICKED_SPANS // 2)
    rest = rest.filter(~pl.col("key").is_in(failed["key"].implode()))
    slowest = rest.sort(pl.col("end") - start, descending=True, maintain_order=True)
    slow = _in_turns(slowest, PICKED // 2, PICKED_SPANS // 2)
    picked = dict.fromkeys([*failed["trace"], *slow["trace"]], True)
    return Choice(dict.fromkeys(fair["trace"], False) | picked, too_large)


def _in_turns(traces: pl.DataFrame, limit: int, spans: int) -> pl.DataFrame:
    """Each slice of time gives its next trace in turn, so that a busy minute cannot crowd out a quiet one."""
    turn = pl.int_range(1, pl.len() + 1).over("slice", "near") * pl.when("near").then(1).otherwise(NEAR_WEIGHT)
    ordered = traces.sort(turn, maintain_order=True).head(max(limit, 0))
    return ordered.filter(pl.col("size").cum_sum() - pl.col("size") < spans)
