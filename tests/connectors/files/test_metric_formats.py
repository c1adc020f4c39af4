import json
from datetime import UTC, datetime

import polars as pl
import pytest

from ops_rca_connectors import InputError
from ops_rca_connectors.files import ReadOptions, open_exports, open_metrics
from ops_rca_connectors.identity import Identity
from tests.connectors.conformance import SERIES
from tests.support.exports import as_samples, json_lines, losses_of, metric_rows, samples_of, stamp, table, write

T = 1772618400
UTC_FILES = ReadOptions(timezone="UTC")
KNOWING_SHOP = ReadOptions(entities=frozenset({"shop"}))
CLEAN = as_samples(SERIES)


def selector(series):
    return (
        series.metric + "{" + ", ".join(f'{k}="{v}"' for k, v in ({"job": series.entity} | series.labels).items()) + "}"
    )


def matrix(results):
    return json.dumps({"status": "success", "data": {"resultType": "matrix", "result": results}})


def prometheus(series):
    values = [[time, repr(value)] for time, value in zip(series.times.tolist(), series.values.tolist(), strict=True)]
    return {"metric": {"__name__": series.metric, "service": series.entity} | series.labels, "values": values}


def test_grafana_wide_csv(tmp_path):
    rows = [["Time", *map(selector, SERIES)]]
    rows += [[stamp(t, "%Y-%m-%d %H:%M:%S"), *(one.values[i] for one in SERIES)] for i, t in enumerate(SERIES[0].times)]
    path = write(tmp_path / "Panel-data-2026-03-04 10_00_00.csv", "sep=,\r\n" + table(rows), "utf-16")
    assert samples_of(open_metrics(path, UTC_FILES)) == CLEAN


def test_query_range_answers_one_after_another(tmp_path):
    text = matrix([*map(prometheus, SERIES[:2])]) + matrix([*map(prometheus, SERIES[2:])])
    assert samples_of(open_metrics(write(tmp_path / "answer.txt", text))) == CLEAN


def test_records_in_json(tmp_path):
    header, *rows = metric_rows(SERIES, value=float)
    records = [dict(zip(header, row, strict=True)) for row in rows]
    assert samples_of(open_metrics(write(tmp_path / "a", json_lines(records)))) == CLEAN
    assert samples_of(open_metrics(write(tmp_path / "b", json.dumps(records, indent=1)))) == CLEAN


@pytest.mark.parametrize("time", [float, lambda t: int(t * 1000), lambda t: datetime.fromtimestamp(t, UTC)])
def test_parquet(tmp_path, time):
    header, *rows = metric_rows(SERIES, time, float)
    frame = pl.DataFrame(rows, header, orient="row").with_columns(pl.col("entity").cast(pl.Categorical))
    frame.select(pl.exclude("queue"), labels=pl.struct("queue")).write_parquet(tmp_path / "dump[1]")
    assert samples_of(open_metrics(tmp_path / "dump[1]")) == CLEAN


def test_damaged_parquet(tmp_path):
    with pytest.raises(InputError, match="not a readable Parquet file"):
        open_metrics(write(tmp_path / "m.parquet", b"PAR1" + b"x" * 99))


def test_what_prometheus_doubts_is_passed_on(tmp_path):
    histogram = {"metric": {"__name__": "h", "job": "a"}, "histograms": [[T, {}]]}
    answer = json.loads(matrix([prometheus(SERIES[0]), histogram])) | {"warnings": ["store down"]}
    warning, skipped = losses_of(open_metrics(write(tmp_path / "a.json", json.dumps(answer))))
    assert "store down" in warning and "series 2: is a native histogram" in skipped
    with pytest.raises(InputError, match="query timed out"):
        open_metrics(write(tmp_path / "b.json", '{"status":"error","errorType":"timeout","error":"query timed out"}'))


@pytest.mark.parametrize(
    ("metric", "cell", "value"),
    [
        ("latency", "250 ms", 0.25),
        ("latency", "12 µs", 12e-6),
        ("lag", "1.5 mins", 90),
        ("latency_ms", "1.2 s", 1200),
        ("memory", "1.5 GiB", 1.5 * 2**30),
        ("memory_mb", "2 GB", 2000),
        ("traffic", "3 kB/s", 3000),
        ("cpu", "45.5%", 45.5),
        ("error_ratio", "4%", 0.04),
        ("rate", "1.25K req/s", 1250),
        ("rate", "2.5 Mil", 2.5e6),
        ("depth", "1,234,567", 1234567),
        ("depth", "1.234,5", 1234.5),
        ("depth", "1\u00a0234,5", 1234.5),
        ("depth", "0,125", 0.125),
        ("power", "−3.5 dBm", -3.5),
        ("x", "+Inf", float("inf")),
        ("x", "N/A", float("nan")),
    ],
)
def test_values_with_units(tmp_path, metric, cell, value):
    path = write(tmp_path / "api.csv", table([["Time", metric], [T, cell]]))
    assert samples_of(open_metrics(path)) == {("api", metric): [(T, f"{value:.9g}")]}


def test_other_values_show_what_a_comma_means(tmp_path):
    def first(*cells):
        path = write(tmp_path / "api.csv", table([["time", "x"], *([T + n, cell] for n, cell in enumerate(cells))]))
        return samples_of(open_metrics(path))["api", "x"][0][1]

    assert (first("1,234", "2.5"), first("1,234", "2,5"), first("1.234", "2,5")) == ("1234", "1.234", "1234")
    with pytest.raises(InputError, match="line 2: the comma in '1,234' could mark decimals or thousands"):
        first("1,234", "7")


def test_each_column_may_have_its_own_decimal_mark(tmp_path):
    path = write(tmp_path / "api.csv", f"time;a;b\n{T};1.5 s;12.000\n{T + 1};2.5 s;0,5\n")
    assert samples_of(open_metrics(path))["api", "b"] == [(T, "12000"), (T + 1, "0.5")]


@pytest.mark.parametrize(
    ("name", "legend", "key"),
    [
        ("Latency-data-2026-03-04 10_00_00.csv", "checkout", ("checkout", "Latency")),
        ("Latency-data-as-joinbyfield-2026-03-04 10_00_00.csv", '{service="api"}', ("api", "Latency")),
        ("x.csv", "checkout - p99", ("checkout", "p99")),
        ("checkout-metrics.csv", "p99", ("checkout", "p99")),
        (
            "x.csv",
            '{__name__="up", job="node", instance="r1:9100"}',
            ("r1", "up", ("instance", "r1:9100"), ("job", "node")),
        ),
        ("x.csv", 'up{pod="api-7d9f8c6b5-x2k4q"}', ("api", "up", ("pod", "api-7d9f8c6b5-x2k4q"))),
        ("x.csv", 'up{app="api", path="/a,b=\\"c\\""}', ("api", "up", ("path", '/a,b="c"'))),
    ],
)
def test_the_entity_is_found_in_legend_or_file_name(tmp_path, name, legend, key):
    assert list(samples_of(open_metrics(write(tmp_path / name, table([["Time", legend], [T, 1]]))))) == [key]


def test_a_wide_table_with_a_host_column_and_holes(tmp_path):
    path = write(tmp_path / "m.csv", f"time,host,disk,busy,free\n{T},a,sda,1,\n{T},b,sda,2,3\n")
    assert sorted(samples_of(open_metrics(path))) == [
        (host, metric, ("disk", "sda")) for host, metric in (("a", "busy"), ("b", "busy"), ("b", "free"))
    ]


def test_the_topology_or_the_settings_choose_among_labels(tmp_path):
    metrics = write(tmp_path / "m.csv", table([["Time", 'up{job="routers", instance="r1:9100", site="x"}'], [T, 1]]))
    topology = write(tmp_path / "t.csv", "from,to\nr1,r2\n")
    by_site = ReadOptions(identity=Identity(labels=("site",)))
    assert list(open_metrics(metrics).samples.by_entity) == ["routers"]
    assert list(open_exports(metrics=metrics, topology=topology)[1].samples.by_entity) == ["r1"]
    assert list(open_metrics(metrics, by_site).samples.by_entity) == ["x"]
    assert list(open_metrics(f"edge={metrics}").samples.by_entity) == ["edge"]


def test_a_staging_copy_is_another_entity(tmp_path):
    rows = [["Time", 'up{app="api", namespace="prod"}', 'up{app="api", namespace="staging"}'], [T, 1, 0]]
    assert list(open_metrics(write(tmp_path / "m.csv", table(rows))).samples.by_entity) == ["api", "staging/api"]


def test_row_numbers_are_no_label(tmp_path):
    header, *rows = metric_rows(SERIES)
    path = write(tmp_path / "m.csv", table([["", "id", *header], *([n, f"r{n}", *row] for n, row in enumerate(rows))]))
    assert samples_of(open_metrics(path)) == CLEAN


def test_two_values_for_one_moment_are_reported(tmp_path):
    path = write(tmp_path / "m.csv", f"timestamp,entity,metric,value\n{T},a,b,2\n{T},a,b,1\n{T},a,c,1\n{T},a,c,1\n")
    (loss,) = losses_of(open_metrics(path))
    assert "1 samples" in loss and "b of a" in loss


def test_records_without_a_metric_are_counted(tmp_path):
    sound = [{"time": T + n, "entity": "a", "metric": "b", "value": 1} for n in range(3)]
    text = json_lines([*sound, sound[0] | {"metric": " "}, {"time": T}]).rstrip()
    metrics = open_metrics(write(tmp_path / "api", text))
    assert list(samples_of(metrics)) == [("a", "b")]
    assert "2 of 5 rows" in losses_of(metrics)[0]


def test_a_flipped_byte_in_parquet_is_never_a_crash(tmp_path, capfd):
    # Found by fuzzing: for some of these polars panics, which is no Exception.
    pl.DataFrame({"time": [T], "up": [1.0]}).write_parquet(tmp_path / "api")
    sound, refused = (tmp_path / "api").read_bytes(), 0
    for place in range(4, 120):
        try:
            open_metrics(write(tmp_path / "api", sound[:place] + b"\0" + sound[place + 1 :]))
        except InputError:
            refused += 1
    assert refused > 10
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("header", ["Series;Time;Value", "Metric;Time;Value"])
def test_grafanas_series_as_rows(tmp_path, header):
    path = write(tmp_path / "Latency.csv", f'sep=;\n{header}\n"cart";{T};1,234.5\n"shop";{T};2.5\n')
    assert list(samples_of(open_metrics(path, KNOWING_SHOP))) == [("cart", "Latency"), ("shop", "Latency")]


def test_any_label_that_holds_a_known_entity_names_the_entity(tmp_path):
    series = [{"metric": {"__name__": "lag", "group": name}, "values": [[T, "1"]]} for name in ("cart", "shop")]
    wide = table([["Time", 'lag{group="cart"}', 'lag{group="shop"}'], [T, 1, 1]])
    long = table([["time", "metric", "value", "group"], [T, "lag", 1, "cart"], [T, "lag", 1, "shop"]])
    for text in (matrix(series), wide, long):
        assert list(open_metrics(write(tmp_path / "metrics", text), KNOWING_SHOP).samples.by_entity) == ["cart", "shop"]


def test_date_and_time_in_two_columns(tmp_path):
    path = write(tmp_path / "api.csv", "Date;Time;load\n04.03.2026;10:00:00;0,5\n")
    assert samples_of(open_metrics(path, UTC_FILES)) == {("api", "load"): [(T, "0.5")]}


def test_a_status_as_pandas_writes_it(tmp_path):
    path = write(tmp_path / "m.csv", f"timestamp,entity,metric,value,code,le\n{T},api,n,1,503.0,1.0\n")
    assert list(samples_of(open_metrics(path))) == [("api", "n", ("code", "503"), ("le", "1.0"))]
