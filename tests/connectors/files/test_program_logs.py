"""Logs in the layouts that well-known programs and logging libraries write."""

import json
from dataclasses import replace

import pytest

from ops_rca_connectors.files import ReadOptions, open_logs
from tests.support.exports import entities_of, json_lines, lines_of, losses_of, table, write

T = 1773828000
ISO = "2026-03-18T10:00:00Z"
SETTLED = ReadOptions(timezone="UTC", year=2026)

TEXT = {
    "elasticsearch": ("[2026-03-18T11:00:00,250+01:00][WARN ][o.e.Disk] full", "WARN", "[o.e.Disk] full"),
    "envoy": ("[2026-03-18 10:00:00.250][7][warning][pool] full", "warning", "[7][warning][pool] full"),
    "log4j, no space": ("2026-03-18 10:00:00,250[main]full", None, "[main]full"),
    "semicolons": ("2026-03-18 10:00:00,250;ERROR full", "ERROR", "full"),
    "python, colons": ("2026-03-18 10:00:00,250:ERROR:root:full", "ERROR", "root:full"),
    "serilog": ("2026-03-18 11:00:00.250 +01:00 [WRN] full", "WARN", "full"),
    "serilog console": ("[2026-03-18 10:00:00.250 FTL] full", "FATAL", "full"),
    "zap": ("2026-03-18T11:00:00.250+0100\terror\tdb.go:9\tfull", "error", "db.go:9\tfull"),
    "logrus": ("ERRO[2026-03-18T10:00:00.25Z] full", "ERRO", "full"),
    "glog": ("E20260318 10:00:00.250000   77 db.cc:9] full", "ERROR", "db.cc:9] full"),
    "redis 4": ("812:M 18 Mar 10:00:00.250 # full", None, "812:M # full"),
    "redis 2": ("[812] 18 Mar 10:00:00.250 # full", None, "[812] # full"),
    "redis 7": ("812:M 18 Mar 2026 10:00:00.250 # full", None, "812:M # full"),
    "tomcat": ("18-Mar-2026 10:00:00.250 SEVERE full", "SEVERE", "full"),
    "rabbitmq": ("=ERROR REPORT==== 18-Mar-2026::10:00:00.25 ===", None, "=ERROR REPORT==== ==="),
    "php": ("[18-Mar-2026 11:00:00.25 Europe/Berlin] full", None, "full"),
    "monolog": ("[2026-03-18T10:00:00.250000+00:00] app.ERROR: full", "ERROR", "app.ERROR: full"),
    "clickhouse": ("2026.03.18 10:00:00.250000 [ 7 ] <Error> full", "Error", "[ 7 ] <Error> full"),
    "fluent bit": ("[2026/03/18 10:00:00.250] [ warn] full", "warn", "full"),
    "postgresql": ("2026-03-18 12:00:00.250 SAST [7] ERROR:  full", "ERROR", "[7] ERROR:  full"),
    "mysql 5.5": ("260318 10:00:00.25 [Warning] full", "Warning", "full"),
    "hadoop": ("260318 100000.25 WARN full", "WARN", "full"),
    "db2": ("2026-03-18-10.00.00.250000 full", None, "full"),
    "boost": ("[2026-Mar-18 10:00:00.250000] full", None, "full"),
    "logcat": ("03-18 10:00:00.250 full", None, "full"),
    "ctime": ("Wed Mar 18 23:00:00.25 NZDT 2026 full", None, "full"),
    "a request": ("2026-03-18 10:00:00.25 GET /a", None, "GET /a"),
}


@pytest.mark.parametrize("name", TEXT)
def test_text(tmp_path, name):
    line, level, message = TEXT[name]
    logs = open_logs(write(tmp_path / "api.log", line + "\n"), SETTLED)
    assert (lines_of(logs), losses_of(logs)) == ([(T + 0.25, "api", level, message)], [])


JSON = {
    "mongodb": ({"t": {"$date": ISO}, "s": "E", "msg": "no", "attr": {"error": {"errmsg": "full"}}}, "E"),
    "serilog compact": ({"@t": ISO, "@mt": "no", "@l": "Error", "@x": "full"}, "Error"),
    "serilog": ({"Timestamp": ISO, "Level": "Error", "MessageTemplate": "{a}", "RenderedMessage": "no: full"}, "Error"),
    "zap": ({"L": "ERROR", "T": ISO, "M": "no", "error": "full"}, "ERROR"),
    "log4j": ({"instant": {"epochSecond": T}, "level": "WARN", "message": "no", "thrown": {"message": "full"}}, "WARN"),
    "loguru": (
        {"text": "x", "record": {"level": {"name": "ERROR"}, "message": "no: full", "time": {"timestamp": T}}},
        "ERROR",
    ),
    "docker": ({"log": '{"level":50,"msg":"no","err":"full"}\n', "stream": "stderr", "time": ISO}, "ERROR"),
    "google": ({"textPayload": "no: full", "severity": 400, "timestamp": ISO}, "WARNING"),
    "postgresql": ({"timestamp": "2026-03-18 17:00:00 WIB", "error_severity": "LOG", "message": "no: full"}, "LOG"),
    "unknown": ({"when": ISO, "entry": {"severity": "warn", "msg": "no: full"}}, "warn"),
    "pino": ({"time": T * 1000, "level": 40, "msg": "no: full"}, "WARN"),
    "python": ({"created": T, "levelno": 40, "msg": "no: full"}, "ERROR"),
    "python's number as level": ({"time": T, "level": 30, "lineno": 7, "msg": "no: full"}, "WARNING"),
    "gelf": ({"timestamp": T, "level": 3, "short_message": "no: full"}, "ERROR"),
    "syslog priority": ({"timestamp": T, "pri": 164, "message": "no: full"}, "WARNING"),
    "opentelemetry": ({"Timestamp": T, "SeverityNumber": 5, "Body": "no: full"}, "DEBUG"),
    "opentelemetry's as severity": ({"time": T, "severity": 17, "body": "no: full"}, "ERROR"),
    "monolog": ({"datetime": ISO, "level": 400, "message": "no: full"}, "ERROR"),
}


@pytest.mark.parametrize("name", JSON)
@pytest.mark.parametrize("layout", [json_lines, json.dumps])
def test_json(tmp_path, name, layout):
    record, level = JSON[name]
    logs = open_logs(write(tmp_path / "api.log", layout([record])))
    assert (lines_of(logs), losses_of(logs)) == ([(T, "api", level, "no: full")], [])


def test_records_inside_one_line(tmp_path):
    record = {"observedTimeUnixNano": f"{T}000000000", "severityNumber": 17, "body": {"stringValue": "full"}}
    resource = {"attributes": [{"key": "service.name", "value": {"stringValue": "api"}}]}
    otlp = {"resourceLogs": [{"resource": resource, "scopeLogs": [{"logRecords": [record]}]}]}
    cloudwatch = {"events": [{"timestamp": T * 1000, "message": "full"}], "nextForwardToken": "f/1"}
    assert lines_of(open_logs(write(tmp_path / "logs", json_lines([otlp])))) == [(T, "api", "ERROR", "full")]
    assert lines_of(open_logs(write(tmp_path / "api", json_lines([cloudwatch])))) == [(T, "api", None, "full")]


def test_serilog_writes_a_level_only_where_it_is_not_information(tmp_path):
    records = [{"@t": T + n, "@m": "ok"} for n in range(200)] + [{"@t": T + 200, "@m": "no", "@l": "Error"}]
    assert lines_of(open_logs(write(tmp_path / "api.clef", json_lines(records))))[-1][2] == "Error"


@pytest.mark.parametrize(("day", "clock"), [("2026-03-18", "10:00:00"), ("3/18/2026 0:00", "10:00 AM")])
def test_date_and_time_in_two_columns(tmp_path, day, clock):
    path = write(tmp_path / "api.csv", table([["Date", "Time", "Level", "Message"], [day, clock, "3.0", "full"]]))
    assert lines_of(open_logs(path, SETTLED)) == [(T, "api", "ERROR", "full")]


def test_any_field_that_holds_a_known_entity_names_the_entity(tmp_path):
    records = [{"time": T, "component": name, "peer": "db", "msg": "up"} for name in ("billing", "mailer")]
    known = replace(SETTLED, entities=frozenset({"mailer", "db"}))
    assert entities_of(open_logs(write(tmp_path / "logs.json", json_lines(records)), known)) == ("billing", "mailer")
    assert entities_of(open_logs(write(tmp_path / "db.json", json_lines(records)), known)) == ("db",)
