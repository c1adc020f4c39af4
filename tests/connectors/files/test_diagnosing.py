"""From exports to a report, through the public entry point."""

import json
import shutil
from datetime import datetime

import polars as pl
import pytest

import ops_rca_scenarios as scenarios
from ops_rca.api.diagnosis import diagnose
from ops_rca.render.text import render_text
from tests.support.exports import json_lines, stamp, table, write


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    return scenarios.simulate("pool_exhaustion", 1, tmp_path_factory.mktemp("bundle"))


@pytest.fixture
def lines(bundle):
    return [json.loads(line) for line in (bundle / "logs.jsonl").read_text().splitlines()]


def answer(report):
    return report.verdict, [(cause.entity, cause.mechanism) for cause in report.root_causes]


def test_grafana_and_kubectl_exports_give_the_answer_of_the_bundle(bundle, lines, tmp_path):
    samples = pl.read_csv(bundle / "metrics.csv", infer_schema=False).rename({"entity": "service"})
    pairs = [
        pl.format(f'{name}="{{}}"', name) for name in samples.columns if name not in ("timestamp", "metric", "value")
    ]
    legend = pl.col("metric") + "{" + pl.concat_str(pairs, separator=", ", ignore_nulls=True) + "}"
    wide = samples.with_columns(legend=legend).pivot("legend", index="timestamp", values="value")
    rows = [[stamp(int(time), "%Y-%m-%d %H:%M:%S"), *values] for time, *values in wide.rows()]
    metrics = write(
        tmp_path / "All-data-2026-03-04 10_00_00.csv", table([["Time", *wide.columns[1:]], *rows]), "utf-16"
    )
    for entity in {line["entity"] for line in lines}:
        own = [
            f"{line['timestamp']} {line['level']} {line['message']}\r\n" for line in lines if line["entity"] == entity
        ]
        write(tmp_path / "pods" / f"{entity}-7d9f8c6b5-x2k4q.log", "".join(own))
    incident = json.loads((bundle / "incident.json").read_text())

    report = diagnose(
        incident.pop("title"),
        **incident,
        metrics=metrics,
        logs=tmp_path / "pods",
        changes=bundle / "changes.jsonl",
        topology=bundle / "topology.json",
        timezone="UTC",
    )
    assert report.verdict == "confirmed"
    assert answer(report) == answer(diagnose(bundle=bundle))


def test_unreadable_rows_are_in_the_report_and_escapes_are_not(bundle, lines, tmp_path):
    shutil.copytree(bundle, tmp_path, dirs_exist_ok=True)
    loud = [line | {"message": f"\x1b[2J\x9b1m{line['message']}\x1b]0;x\x07"} for line in lines]
    write(tmp_path / "logs.jsonl", json_lines(loud) + 'junk\n{"timestamp": ')
    text = " ".join(render_text(diagnose(bundle=tmp_path)).split())
    assert f"2 of {len(lines) + 2:,} rows could not be read" in text
    assert text.isprintable()


def test_logs_that_are_hours_off_are_reported(bundle, lines, tmp_path):
    shutil.copytree(bundle, tmp_path, dirs_exist_ok=True)
    late = [line | {"timestamp": datetime.fromisoformat(line["timestamp"]).timestamp() + 8 * 3600} for line in lines]
    write(tmp_path / "logs.jsonl", json_lines(late))
    report = diagnose(bundle=tmp_path)
    assert any("clock" in f"{unknown.summary} {unknown.next_step}" for unknown in report.unknowns)
