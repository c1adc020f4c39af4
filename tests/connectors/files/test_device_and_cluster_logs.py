import json

import pytest

from ops_rca_connectors import InputError
from ops_rca_connectors.files import ReadOptions, open_logs
from tests.support.exports import json_lines, lines_of, losses_of, table, write

T = 1772618400
ISO = "2026-03-04T10:00:00Z"
NANOS = f"{T}000000000"
SETTLED = ReadOptions(timezone="UTC", year=2026)
CODE = "%LINK-3-UPDOWN: Gi0/1 down"
BANNER = (
    "r1#show logging\nSyslog logging: enabled\n    Trap logging: level informational\n\nLog Buffer (8192 bytes):\n\n"
)


def read(path, text):
    logs = open_logs(write(path, text), SETTLED)
    return lines_of(logs), losses_of(logs)


@pytest.mark.parametrize(
    ("text", "entity", "level", "message"),
    [
        (f"{BANNER}*Mar  4 10:00:00.000: {CODE}\nr1#", "r1", None, CODE),
        (f"000123: .Mar  4 2026 11:00:00.000 CET: {CODE}", "r1", None, CODE),
        (f"Mar  4 10:00:00 Lisbon: {CODE}", "r1", None, CODE),
        (f"12: r2: Mar  4 10:00:00 UTC: {CODE}", "r2", None, CODE),
        (f"RP/0/RP0/CPU0:Mar  4 10:00:00.000 UTC: ifmgr[3]: {CODE}", "r1", None, f"ifmgr[3]: {CODE}"),
        (f"LC/0/0/CPU0:2026 Mar  4 10:00:00.000 : ifmgr[3]: {CODE}", "r1", None, f"ifmgr[3]: {CODE}"),
        (f"2026 Mar  4 10:00:00 n9k {CODE}", "n9k", None, CODE),
        ("ops@mx> show log messages\nMar  4 10:00:00.000 2026  mx rpd[7]: gone\n\nops@mx> ", "mx", None, "rpd: gone"),
        ("<ne>display logbuffer\nMar  4 2026 18:00:00+08:00 ne %%01A/4/B(l)[0]:x\n<ne>", "ne", None, "%%01A/4/B(l): x"),
        ("2026/03/04 10:00:00 BGP: [N9HHH-F8H1M] up", "r1", None, "BGP: [N9HHH-F8H1M] up"),
        ("2026/03/04 10:00:00.000 warnings: OSPF: mismatch", "r1", "warnings", "warnings: OSPF: mismatch"),
        (
            "Open5GS daemon v2.7.0\n\n\x1b[32m03/04 10:00:00.000\x1b[0m: [gmm] \x1b[1;33mERROR\x1b[0m: no",
            "r1",
            "ERROR",
            "[gmm] ERROR: no",
        ),
    ],
)
def test_a_devices_own_log(tmp_path, text, entity, level, message):
    assert read(tmp_path / "r1.txt", text + "\n") == ([(T, entity, level, message)], [])


def streams(values):
    return json.dumps({"data": {"resultType": "streams", "result": [{"stream": {"app": "api"}, "values": values}]}})


LOKI = {
    "logcli": lambda line: f'{ISO} {{app="api", filename="/a b.log"}}    {line}\n',
    "logcli with common labels": lambda line: f'Common labels: {{app="api"}}\n{ISO} {{}} {line}\n',
    "logcli jsonl": lambda line: json_lines([{"labels": {"app": "api"}, "line": line, "timestamp": ISO}]),
    "query_range": lambda line: streams([[NANOS, line]]),
    "grafana txt": lambda line: f'Common labels: {{"app":"api"}}\n\n\n{T}000\t{ISO[:-1]}.000Z\t{line}\n',
    "older grafana txt": lambda line: f'Common labels: {{"app":"api"}}\n\n\n2026-03-04 10:00:00.000\t{line}\n',
    "grafana json": lambda line: json.dumps([{"line": line, "timestamp": NANOS, "fields": {"app": "api"}}]),
    "grafana csv": lambda line: table(
        [["labels", "Time", "Line", "tsNs"], ['{"app":"api"}', "2026-03-04 11:00:00", line, NANOS]]
    ),
}


@pytest.mark.parametrize("form", LOKI)
@pytest.mark.parametrize("line", ["ERROR no pool", '{"level":"ERROR","msg":"no pool"}'])
def test_lines_from_loki(tmp_path, form, line):
    assert read(tmp_path / "Explore-logs-2026-03-04", LOKI[form](line)) == ([(T, "api", "ERROR", "no pool")], [])


def test_a_download_that_may_be_cut_is_partial(tmp_path):
    assert "limit" in read(tmp_path / "a.json", streams([[NANOS, "up"]] * 100))[1][0]
    assert "limit" in read(tmp_path / "a.txt", f'Line limit: "1000 reached"\n\n\n{ISO}\tup\n')[1][0]
    with pytest.raises(InputError, match="pairs of time and line"):
        read(tmp_path / "b.json", streams([NANOS[:1]]))


POD = {"kind": "Pod", "name": "api-6d5f7c9b8d-q7x2m", "namespace": "shop"}
LAST = "2026-03-04T10:02:00Z"


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "event",
    [
        {"involvedObject": POD, "message": "no", "count": 3, "firstTimestamp": ISO, "lastTimestamp": LAST},
        {"regarding": POD, "note": "no", "eventTime": ISO, "series": {"count": 3, "lastObservedTime": LAST}},
        {
            "regarding": POD | {"kind": "ReplicaSet", "name": "api-6d5f7c9b8d"},
            "note": "no",
            "eventTime": None,
            "deprecatedCount": 3,
            "deprecatedFirstTimestamp": ISO,
            "deprecatedLastTimestamp": LAST,
        },
    ],
)
def test_an_event_is_repeated_for_its_workload(tmp_path, event, indent):
    text = json.dumps({"kind": "List", "items": [event | {"type": "Warning", "reason": "Failed"}]}, indent=indent)
    lines = [(T + seconds, "api", "WARNING", "Failed: no") for seconds in (0, 60, 120)]
    assert read(tmp_path / "events.json", text) == (lines, [])
