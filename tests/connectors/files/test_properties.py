"""Seeded: any mix of the ways in which files get saved gives the clean file's result, and damage is always counted."""

import bz2
import csv
import gzip
import lzma
import random
from datetime import timedelta, timezone

import pytest

from ops_rca_connectors import LogLine, TimeSeries
from ops_rca_connectors.files import open_logs, open_metrics, stream
from tests.support.exports import (
    as_lines,
    as_samples,
    json_lines,
    lines_of,
    log_records,
    losses_of,
    metric_rows,
    samples_of,
    stamp,
    table,
    write,
)

T = 1772618400
ENTITIES = ("api", "订单服务", "db 1", "a,b;c", "007")
SPELLINGS = (
    lambda t: t,
    lambda t: round(t * 1e3),
    lambda t: round(t * 1e6),
    lambda t: round(t * 1e3) * 10**6,
    stamp,
    lambda t: stamp(t, "%Y-%m-%d %H:%M:%S.%f %z", timezone(timedelta(hours=5.5))),
    lambda t: stamp(t, "%d %b %Y %H:%M:%S,%f UTC"),
)


@pytest.fixture(params=range(30))
def dice(request, monkeypatch):
    dice = random.Random(request.param)
    # Small blocks put chunk borders inside rows, quoted cells and characters.
    monkeypatch.setattr(stream, "BLOCK_BYTES", dice.choice([2001, 3500, 2**20]))
    return dice


def some_series(dice):
    return [
        TimeSeries(
            entity=entity,
            metric=metric,
            labels=dice.choice([{}, {"queue": 'a "b"'}, {"queue": "01", "code": "500"}]),
            times=[round(T + 15 * n + dice.random(), 3) for n in range(8)],
            values=[
                dice.choice([0, float("nan"), dice.uniform(-9, 9), dice.randrange(10**7), 1.125]) for _ in range(8)
            ],
        )
        for entity in ENTITIES
        for metric in ("up", "latency")
    ]


def some_lines(dice):
    texts = ("连接超时", 'said "no"; twice, \\ 5" disk', "boom\n\tat a.B(C:1)", "ok")
    return [
        LogLine(
            timestamp=round(T + n + dice.uniform(0.1, 0.9), 3),
            entity=dice.choice(ENTITIES),
            level=dice.choice(["INFO", "error", None]),
            message=dice.choice(texts),
        )
        for n in range(60)
    ]


def jumbled(dice, rows, empty):
    rows = rows + dice.sample(rows, dice.choice([0, 9])) + [empty] * dice.choice([0, 3])
    return dice.sample(rows, len(rows)) if dice.random() < 0.5 else rows


def as_csv(dice, header, rows, separator):
    header = list(map(dice.choice([str, str.upper, str.title, " {} ".format]), header))
    title = dice.choice([[], [["Export, by time"], []], [["Time", stamp(T)], ["Rows", 3]]])
    rows = jumbled(dice, rows, dice.choice([[], [""] * len(header)]))
    return table([*title, header, *rows], delimiter=separator, quoting=dice.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))


def saved(dice, path, text):
    text = text.replace("\n", dice.choice(["\n", "\r\n"]))
    data = dice.choice([text, text.rstrip("\r\n")]).encode(
        dice.choice(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "gb18030"])
    )
    return write(path, dice.choice([bytes, bytes, gzip.compress, bz2.compress, lzma.compress])(data))


def test_metrics_in_any_dress(dice, tmp_path):
    series, separator = some_series(dice), dice.choice(",;\t")
    header, *rows = metric_rows(
        series, dice.choice(SPELLINGS), dice.choice([repr, lambda v: repr(v).replace(".", ",")])
    )
    metrics = open_metrics(saved(dice, tmp_path / "m", as_csv(dice, header, rows, separator)))
    assert (samples_of(metrics), losses_of(metrics)) == (as_samples(series), [])


def test_logs_in_any_dress(dice, tmp_path):
    lines = some_lines(dice)
    records = log_records(lines, dice.choice(SPELLINGS))
    if dice.random() < 0.5:
        text = as_csv(dice, list(records[0]), [list(record.values()) for record in records], dice.choice(",;\t"))
    else:
        spell = dice.choice([str, str.upper])
        text = "".join(jumbled(dice, [json_lines([{spell(k): v for k, v in one.items()}]) for one in records], " \n"))
    logs = open_logs(saved(dice, tmp_path / "l", text))
    assert (lines_of(logs), losses_of(logs)) == (as_lines(lines), [])


def test_stack_traces_stay_whole_across_chunks(dice, tmp_path):
    lines = [line.model_copy(update={"entity": "api", "level": "WARN"}) for line in some_lines(dice)]
    text = "".join(f"{stamp(line.timestamp)} WARN {line.message}\n" for line in lines)
    assert lines_of(open_logs(saved(dice, tmp_path / "api.log", text))) == as_lines(lines)


def with_damage(dice, rows, damage, first):
    count = dice.randint(1, 5)
    for _ in range(count):
        rows.insert(dice.randrange(first, len(rows)), dice.choice(damage))
    line = 1 + min(place for place, row in enumerate(rows) if row in damage)
    return "".join(rows), f"{count} of {len(rows) - first} rows could not be read", f"line {line}:"


def test_every_damaged_row_of_a_table_is_counted(dice, tmp_path):
    series = [one.model_copy(update={"labels": {}}) for one in some_series(dice) if dice.random() < 0.7]
    damage = [
        "junk\n",
        f"{T},a\n",
        f"{T},a,b,1,2,3\n",
        "soon,a,b,1\n",
        f"{T},a,b,many\n",
        f"{T},,b,1\n",
        f'{T},"a"b,c,1\n',
    ]
    text, count, line = with_damage(dice, table(metric_rows(series)).splitlines(keepends=True), damage, 1)
    metrics = open_metrics(write(tmp_path / "m", text))
    (loss,) = losses_of(metrics)
    assert samples_of(metrics) == as_samples(series)
    assert count in loss and line in loss


def test_every_damaged_json_line_is_counted(dice, tmp_path):
    lines = some_lines(dice)
    damage = ["junk\n", "[1]\n", '{"timestamp": \n', '{"entity": "a", "message": "b"}\n', f'{{"timestamp": {T}}}\n']
    text, count, line = with_damage(dice, [json_lines([record]) for record in log_records(lines)], damage, 0)
    logs = open_logs(write(tmp_path / "l", text))
    (loss,) = losses_of(logs)
    assert lines_of(logs) == as_lines(lines)
    assert count in loss and line in loss


def test_a_file_that_is_cut_off_is_partial(dice, tmp_path):
    lines = some_lines(dice)
    text = json_lines(log_records(lines))
    logs = open_logs(write(tmp_path / "plain", text.encode()[: -dice.randint(2, 60)]))
    assert lines_of(logs) == as_lines(lines[:-1])
    assert "line 60: the last line is cut off" in losses_of(logs)[0]

    logs = open_logs(write(tmp_path / "packed", gzip.compress(text.encode())[: -dice.randint(10, 150)]))
    assert set(lines_of(logs)) <= set(as_lines(lines))
    assert "the compressed data ends early" in losses_of(logs)[0]


@pytest.mark.parametrize("end", [f"{T}", f"{T + 2},api,up", f"{T + 2},api,up,", f'{T + 2},"api'])
def test_a_table_that_is_cut_off_is_partial(tmp_path, end):
    metrics = open_metrics(
        write(tmp_path / "m", f"timestamp,entity,metric,value\n{T},api,up,1\n{T + 1},api,up,1\n{end}")
    )
    assert samples_of(metrics) == {("api", "up"): [(T, "1"), (T + 1, "1")]}
    assert "line 4: the last line is cut off" in losses_of(metrics)[0]
