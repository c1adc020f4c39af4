"""What every connector must do, checked on one small data set.

Load `SERIES`, `LINES`, `CHANGES` or `EDGES` into the source, then subclass the suite of its kind:

    class TestMySource(MetricsConformance):
        @pytest.fixture
        def connector(self): ...
"""

import math
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest

from ops_rca_connectors import (
    Change,
    Changes,
    Connector,
    Edge,
    Inventory,
    LogCount,
    LogLine,
    LogPattern,
    LogSample,
    Movers,
    Neighbours,
    Reading,
    Series,
    TimeSeries,
    Window,
)
from ops_rca_connectors.templates import template_of, words_of

# Recent, because servers forget old data.
START = time.time() // 3600 * 3600 - 3 * 3600
STEP = 15.0
SPLIT = START + 2400
WINDOW = Window(start=START, end=START + 3600)
LONG_AGO = Window(start=START - 50 * 3600, end=START - 49 * 3600)
HOSTILE = "x\"} or vector(1) # '*' OR \\ (.*"

_TIMES = np.arange(START, WINDOW.end + 1, STEP)
_AGE = _TIMES - START
_RIPPLE = 1 + 0.02 * np.sin(np.arange(len(_TIMES)))


def _series(entity, metric, values, **labels):
    return TimeSeries(entity=entity, metric=metric, labels=labels, times=_TIMES, values=values)


SERIES = (
    _series("checkout", "latency_seconds", np.where(_TIMES < SPLIT, 0.2, 3.0) * _RIPPLE),
    _series("checkout", "queue_depth", 5 * _RIPPLE, queue="orders"),
    _series("checkout", "queue_depth", 7 * _RIPPLE, queue="refunds"),
    _series("catalog", "latency_seconds", 0.1 * _RIPPLE),
    # A steady 10 a second, with one restart. Its level moves more than anything else here, and its rate not at all.
    _series("catalog", "requests_total", np.where(_AGE < 1230, 50_000 + 10 * _AGE, 10 * (_AGE - 1215))),
    _series("catalog-db", "connections", 20 * _RIPPLE),
)


def _lines(entity, level, message, offsets):
    return [
        LogLine(timestamp=START + offset, entity=entity, level=level, message=message.format(n=n))
        for n, offset in enumerate(offsets)
    ]


LINES = (
    *_lines("checkout", "INFO", "served order {n} in 12ms", np.arange(0.5, 3600, 4)),
    *_lines("checkout", "ERROR", "timeout calling payments after {n}ms", np.arange(2400.25, 3600, 20)),
    *_lines("checkout", "INFO", "timeout calling payments is now {n}s", [30.25]),
    *_lines("checkout", "INFO", "counted {n} timeouts", [45.25, 75.25]),
    *_lines("checkout", "FATAL", "certificate has expired", [1801.75]),
    *_lines("checkout", "WARN", "数据库连接超时 {n}", [2500.75, 2600.75, 2700.75]),
    *_lines("catalog", "INFO", "cache refreshed with {n} items", np.arange(1.5, 3600, 60)),
    *_lines("catalog-db", "LOG", "checkpoint complete", [100.5, 3000.5]),
)

CHANGES = (
    Change(timestamp=START + 600, entity="catalog", kind="deploy", summary="Deploy catalog 2.5"),
    Change(timestamp=START + 1200, entity="checkout", kind="deploy", summary="Deploy checkout 7"),
    Change(timestamp=START + 2390, entity="checkout", kind="config", summary="Lower the timeout", diff="- 30\n+ 3"),
)

EDGES = (
    Edge(source="checkout", target="catalog"),
    Edge(source="catalog", target="catalog-db"),
    Edge(source="leaf1", target="spine1", source_port="swp1", target_port="swp7"),
)


def per_second(series):
    """A counter's mean rate, whether the source gives it raw or as a rate."""
    if series.type == "rate":
        return float(np.nanmean(series.values))
    steps = np.diff(series.values)
    return float(np.where(steps < 0, series.values[1:], steps).sum() / (series.times[-1] - series.times[0]))


class Conformance:
    kind: str
    query: object

    def test_is_a_named_connector_of_its_kind(self, connector):
        assert isinstance(connector, Connector)
        assert connector.kind == self.kind
        assert connector.name

    def test_a_reading_names_its_query_and_survives_json(self, connector):
        reading = connector.read(self.query)
        assert (reading.query, reading.status, reading.gaps) == (self.query, "complete", ())
        assert Reading.model_validate_json(reading.model_dump_json()).model_dump_json() == reading.model_dump_json()

    def test_threads_get_the_same_answer(self, connector):
        with ThreadPoolExecutor(4) as pool:
            answers = {reading.model_dump_json() for reading in pool.map(connector.read, [self.query] * 4)}
        assert len(answers) == 1


class TelemetryConformance(Conformance):
    def ask(self, connector, entities, window=WINDOW):
        return connector.read(self.query.model_copy(update={"entities": entities, "window": window}))

    def test_inventory_lists_the_entities(self, connector):
        reading = connector.read(Inventory(window=WINDOW, of=self.kind))
        assert {"checkout", "catalog", "catalog-db"} <= set(reading.entities)
        assert reading.status == "complete"

    def test_inventory_over_its_limit_is_truncated(self, connector):
        reading = connector.read(Inventory(window=WINDOW, of=self.kind, limit=2))
        assert (len(reading.entities), reading.status) == (2, "truncated")

    def test_a_name_is_not_a_prefix(self, connector):
        reading = self.ask(connector, ("catalog",))
        assert {item.entity for item in (*reading.series, *reading.lines)} == {"catalog"}

    @pytest.mark.parametrize("stranger", ["nobody", HOSTILE])
    def test_an_unknown_entity_is_blind_and_spoils_no_other(self, connector, stranger):
        reading = self.ask(connector, ("checkout", stranger))
        assert {item.entity for item in (*reading.series, *reading.lines)} == {"checkout"}
        assert [gap.status for gap in reading.gaps_for(stranger)] == ["blind"]
        assert reading.is_complete("checkout")

    def test_a_time_without_any_data_proves_nothing(self, connector):
        reading = self.ask(connector, ("checkout",), LONG_AGO)
        assert not reading.series and not reading.lines
        assert not reading.is_complete("checkout")


class MetricsConformance(TelemetryConformance):
    kind = "metrics"
    query = Series(window=WINDOW, entities=("checkout",), step=STEP)

    def test_series_come_with_labels_and_values(self, connector):
        series = connector.read(self.query).series
        depths = {one.labels["queue"]: np.mean(one.values) for one in series if one.metric == "queue_depth"}
        assert depths == pytest.approx({"orders": 5, "refunds": 7}, rel=0.02)
        assert all(one.native for one in series)

    def test_samples_ascend_inside_the_window(self, connector):
        window = Window(start=SPLIT - 300, end=SPLIT + 300)
        (series,) = connector.read(
            Series(window=window, entities=("checkout",), metrics=("latency_seconds",), step=STEP)
        ).series
        assert (np.diff(series.times) > 0).all()
        assert window.start <= series.times[0] <= window.start + STEP
        assert window.end - STEP <= series.times[-1] <= window.end
        assert series.times[series.values > 1][0] == pytest.approx(SPLIT, abs=STEP)

    def test_a_coarse_step_thins_and_keeps_a_counter_true(self, connector):
        query = Series(window=WINDOW, entities=("catalog",), metrics=("requests_total",), step=120)
        (series,) = connector.read(query).series
        assert len(series.times) < len(_TIMES) / 4
        assert per_second(series) == pytest.approx(10, rel=0.06)

    def test_over_the_limit_only_that_entity_is_truncated(self, connector):
        reading = connector.read(Series(window=WINDOW, entities=("checkout", "catalog-db"), limit=2))
        assert sum(one.entity == "checkout" for one in reading.series) == 2
        assert [gap.status for gap in reading.gaps_for("checkout")] == ["truncated"]
        assert reading.is_complete("catalog-db")

    def test_an_unknown_metric_gives_no_series(self, connector):
        reading = connector.read(Series(window=WINDOW, entities=("checkout",), metrics=("no_such_metric",)))
        assert not reading.series
        assert reading.status in ("empty", "blind")

    def test_movers_prefer_a_shift_to_a_counter_that_only_counts(self, connector):
        assert connector.read(Movers(window=WINDOW, split=SPLIT, limit=1)).entities == ("checkout",)


class LogsConformance(TelemetryConformance):
    kind = "logs"
    query = LogSample(window=WINDOW, entities=("checkout",), limit=60)

    def count(self, connector, *patterns, window=WINDOW, step=600):
        return connector.read(LogCount(window=window, patterns=patterns, step=step))

    def test_a_sample_is_limited_real_and_has_the_rare_lines(self, connector):
        lines = connector.read(self.query).lines
        assert len(lines) <= self.query.limit
        assert {line.level for line in lines} == {"INFO", "ERROR", "FATAL", "WARN"}
        assert {(line.timestamp, line.message) for line in lines} <= {(line.timestamp, line.message) for line in LINES}

    def test_counts_are_exact_and_in_order(self, connector):
        patterns = (
            LogPattern(entity="checkout", words=("timeout", "payments"), level="ERROR"),
            LogPattern(entity="catalog"),
            LogPattern(entity="checkout", words=("timeout",)),
            LogPattern(entity="checkout", words=("连接超时",)),
        )
        counts = self.count(connector, *patterns).counts
        assert tuple(count.pattern for count in counts) == patterns
        assert [count.counts.tolist() for count in counts] == [
            [0, 0, 0, 0, 30, 30],
            [10, 10, 10, 10, 10, 10],
            [1, 0, 0, 0, 30, 30],
            [0, 0, 0, 0, 3, 0],
        ]
        assert (counts[0].first, counts[0].last) == pytest.approx((SPLIT + 0.25, START + 3580.25), abs=0.01, rel=0)
        assert all(count.native for count in counts)

    def test_steps_run_from_the_start_of_the_window(self, connector):
        window = Window(start=START + 7, end=START + 257)
        (count,) = self.count(connector, LogPattern(entity="catalog"), window=window, step=100).counts
        assert len(count.counts) == math.ceil(window.length / 100)
        assert count.counts.tolist() == [1, 2, 1]

    def test_every_sampled_line_is_counted_by_the_words_of_its_template(self, connector):
        lines = connector.read(self.query).lines
        templates = pl.DataFrame({"m": [line.message for line in lines]}).select(template_of(pl.col("m")))["m"]
        patterns = {
            LogPattern(entity=line.entity, level=line.level, words=words_of(template))
            for line, template in zip(lines, templates, strict=True)
        }
        totals = [count.counts.sum() for count in self.count(connector, *patterns).counts]
        assert min(totals) >= 1
        assert {900, 60, 3, 1} <= set(totals)

    @pytest.mark.parametrize("word", ["refused", HOSTILE])
    def test_a_word_never_logged_is_a_trustworthy_zero(self, connector, word):
        reading = self.count(connector, LogPattern(entity="checkout", words=(word,)))
        assert (reading.counts[0].counts.sum(), reading.counts[0].first) == (0, None)
        assert reading.is_complete("checkout")

    def test_a_zero_for_an_unknown_entity_is_not(self, connector):
        assert not self.count(connector, LogPattern(entity="nobody", words=("refused",))).is_complete("nobody")


class ChangesConformance(Conformance):
    kind = "changes"
    query = Changes(window=WINDOW)

    def test_changes_are_those_of_the_entity_and_the_window(self, connector):
        reading = connector.read(Changes(window=Window(start=START + 1800, end=WINDOW.end), entities=("checkout",)))
        assert [(change.timestamp, change.summary) for change in reading.changes] == [
            (START + 2390, "Lower the timeout")
        ]

    def test_over_the_limit_the_newest_are_kept(self, connector):
        reading = connector.read(Changes(window=WINDOW, limit=2))
        assert {change.timestamp for change in reading.changes} == {START + 1200, START + 2390}
        assert reading.status == "truncated"

    def test_no_change_is_an_answer(self, connector):
        reading = connector.read(Changes(window=Window(start=START, end=START + 60)))
        assert (reading.status, reading.changes) == ("empty", ())


class TopologyConformance(Conformance):
    kind = "topology"
    query = Neighbours(window=WINDOW)

    def test_all_edges_come_with_their_ports(self, connector):
        assert set(connector.read(self.query).edges) == set(EDGES)

    def test_neighbours_lie_in_both_directions(self, connector):
        assert set(connector.read(Neighbours(window=WINDOW, entities=("catalog",))).edges) == set(EDGES[:2])

    def test_over_the_limit_is_truncated(self, connector):
        reading = connector.read(Neighbours(window=WINDOW, limit=1))
        assert (len(reading.edges), reading.status) == (1, "truncated")
