import gzip
from datetime import UTC, datetime

import numpy as np
import pytest

from ops_rca_connectors import (
    Changes,
    Edge,
    Gap,
    InputError,
    Inventory,
    LogCount,
    LogLine,
    LogPattern,
    LogSample,
    Movers,
    Neighbours,
    PatternCount,
    Reading,
    Series,
    TimeSeries,
    Window,
)
from ops_rca_connectors.files import open_bundle, write_bundle
from tests.connectors.conformance import CHANGES, START, WINDOW

NOW = datetime.fromtimestamp(START, UTC)
FIRST_HALF, SECOND_HALF = Window(start=START, end=START + 1800), Window(start=START + 1800, end=WINDOW.end)
TIMEOUTS = LogPattern(entity="api", words=("timeout",))


def live(query, status="complete", **data):
    return Reading(query=query, source="live", status=status, **data)


def sent(step):
    times = np.arange(START + 0.125, WINDOW.end, step)
    labels = {"value": 'a,"b"\nc', "entity": "other", "ifName": "Gi0/1", "time": "cpu", "name": "n"}
    values = np.where(times < START + 100, np.nan, times / 3)
    return TimeSeries(entity="api", metric="sent", labels=labels, times=times, values=values, type="rate", native="q")


def line(offset, message):
    return LogLine(timestamp=START + offset, entity="api", level="WARN", message=message)


READINGS = [
    live(Inventory(window=WINDOW, of="metrics"), entities=("api", "db", "uncaptured")),
    live(Movers(window=WINDOW, split=START + 9), entities=("db", "api")),
    live(Series(window=WINDOW, entities=("api", "idle"), step=60), series=(sent(60),)),
    live(Series(window=WINDOW, entities=("api",), metrics=("sent",), step=45), series=(sent(45),)),
    live(
        Series(window=WINDOW, entities=("db",)),
        "partial",
        gaps=(Gap(status="failed", reason="store down", source="live", window=SECOND_HALF),),
    ),
    live(LogSample(window=FIRST_HALF, entities=("api",)), lines=(line(9.001, "timeout 超时\n at x"), line(5, "b"))),
    live(LogSample(window=FIRST_HALF, entities=("api",), limit=1), lines=(line(5, "a"),)),
    live(
        LogCount(window=WINDOW, patterns=(TIMEOUTS,), step=900),
        counts=(PatternCount(pattern=TIMEOUTS, counts=[1, 0, 700, 900], first=START + 9.001, last=START + 3599),),
    ),
    live(Changes(window=WINDOW), changes=CHANGES),
    live(Neighbours(window=WINDOW), edges=(Edge(source="api", target="n1", relation="runs_on", inferred=True),)),
    Reading.lacking(Inventory(window=WINDOW, of="logs"), "live", "failed", "refused"),
]


def reader(folder):
    sources = {connector.kind: connector for connector in open_bundle(folder).connectors}
    return lambda query: sources[query.source_kind].read(query)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    return reader(write_bundle(tmp_path_factory.mktemp("capture"), "慢", NOW, NOW, "api", READINGS))


@pytest.mark.parametrize("reading", READINGS, ids=lambda reading: reading.query.kind)
def test_the_same_query_gets_the_same_answer(read, reading):
    assert read(reading.query).model_dump(exclude={"series"}, mode="json") == reading.model_dump(
        exclude={"series"}, mode="json"
    )
    for offline, original in zip(read(reading.query).series, reading.series, strict=True):
        assert offline.model_dump(exclude={"values"}) == original.model_dump(exclude={"values"})
        np.testing.assert_array_equal(offline.values, original.values)


def test_another_query_is_answered_as_far_as_the_capture_reaches(read):
    reading = read(
        Series(window=Window(start=START - 600, end=WINDOW.end), entities=("api", "idle", "db", "uncaptured"))
    )
    assert [series.type for series in reading.series] == ["rate"]
    assert reading.is_complete("api", WINDOW) and reading.is_complete("idle", WINDOW)
    assert not reading.is_complete("api")
    assert reading.is_complete("db", FIRST_HALF)
    assert [gap.reason for gap in reading.gaps_for("db", SECOND_HALF)] == ["store down"]
    assert [gap.status for gap in reading.gaps_for("uncaptured", FIRST_HALF)] == ["blind"]
    assert read(Inventory(window=FIRST_HALF, of="metrics")).entities == ("api", "db", "uncaptured")


def test_recorded_counts_add_up_to_coarser_steps(read):
    reading = read(LogCount(window=SECOND_HALF, patterns=(TIMEOUTS,), step=1800))
    assert (reading.status, reading.counts[0].counts.tolist(), reading.counts[0].first) == (
        "complete",
        [1600],
        START + 1800,
    )


@pytest.mark.parametrize(("pattern", "step"), [(LogPattern(entity="api", words=("refused",)), 900), (TIMEOUTS, 60)])
def test_a_sample_never_passes_for_a_count(read, pattern, step):
    assert not read(LogCount(window=WINDOW, patterns=(pattern,), step=step)).is_complete("api")


def test_data_removed_from_the_files_is_blind(tmp_path):
    metrics = write_bundle(tmp_path, "t", NOW, NOW, None, READINGS) / "metrics.csv.gz"
    metrics.write_bytes(gzip.compress(b"timestamp,entity,metric,value\n"))
    reading = reader(tmp_path)(READINGS[2].query)
    assert not reading.series and not reading.is_complete("api")


def test_a_bundle_is_not_overwritten(tmp_path):
    write_bundle(tmp_path, "t", NOW, NOW, None, [])
    with pytest.raises(InputError, match="already holds a bundle"):
        write_bundle(tmp_path, "t", NOW, NOW, None, READINGS)
    assert reader(tmp_path)(Changes(window=WINDOW)).status == "blind"
