import json

import pytest

from ops_rca_connectors import Changes, Edge, InputError
from ops_rca_connectors.files import ReadOptions, open_changes, open_logs, open_topology
from tests.connectors.conformance import LINES
from tests.support.exports import ALL_TIME, as_lines, entities_of, json_lines, lines_of, losses_of, stamp, table, write

T = 1772618400  # 2026-03-04T10:00:00Z
ISO = "2026-03-04T10:00:00Z"
SETTLED = ReadOptions(timezone="UTC", year=2026)
TRACE = "failed\njava.sql.SQLException: pool is empty\n\tat a.B.c(B.java:7)\nCaused by: x"


def hit(line):
    fields = {"@timestamp": stamp(line.timestamp), "service": {"name": line.entity}, "log": {"level": line.level}}
    return {"_index": "logs", "_source": fields | {"message": line.message, "host": {"name": "n1"}}}


def kibana(lines):
    def row(line):
        return [stamp(line.timestamp, "%b %d, %Y @ %H:%M:%S.%f")[:-3], "-", line.level, line.message, line.entity]

    return table([["@timestamp", "_score", "log.level", "message", "service.name.keyword"], *map(row, lines)])


WHOLE_FILES = {
    "kibana csv": kibana,
    "search answer": lambda lines: json.dumps({"took": 3, "hits": {"hits": [*map(hit, lines)]}}, indent=2),
    "search answer on one line": lambda lines: json.dumps({"took": 3, "hits": {"hits": [*map(hit, lines)]}}),
    "hit a line": lambda lines: json_lines(map(hit, lines)),
    "hits with fields": lambda lines: json_lines(
        {"fields": {"@timestamp": [x.timestamp * 1000], "app": [x.entity], "level": [x.level], "message": [x.message]}}
        for x in lines
    ),
    "logfmt": lambda lines: "".join(
        f"ts={stamp(x.timestamp)} level={x.level} service={x.entity} msg={json.dumps(x.message)} id=7\n" for x in lines
    ),
    "kubectl --prefix": lambda lines: "".join(
        f"[pod/{x.entity}-7d9f8c6b5-x2k4q/app] {stamp(x.timestamp)[:-1]}000Z {x.level} {x.message}\n" for x in lines
    ),
    "docker compose": lambda lines: "".join(
        f"{x.entity}-1  | {stamp(x.timestamp)} [{x.level}] {x.message}\n" for x in lines
    ),
}


@pytest.mark.parametrize("name", WHOLE_FILES)
def test_an_export_gives_the_lines_that_it_was_made_of(tmp_path, name):
    logs = open_logs(write(tmp_path / "export", WHOLE_FILES[name](LINES)), SETTLED)
    assert (lines_of(logs), losses_of(logs)) == (as_lines(LINES), [])


@pytest.mark.parametrize(
    ("text", "entity", "level", "message"),
    [
        (f"{ISO} listening on :80", "api", None, "listening on :80"),
        (f"{ISO} stderr F \x1b[31mERROR\x1b[0m boom\x1b]0;title\x07", "api", "ERROR", "boom"),
        (f'{ISO} {{"level":"warn","msg":"slow","err":"timeout"}}', "api", "warn", "slow: timeout"),
        (f'{ISO} level=error msg="no route" peer=b', "api", "error", "no route"),
        ("\n".join(f"{ISO} {line}" for line in f"ERROR {TRACE}".split("\n")), "api", "ERROR", TRACE),
        (f"2026-03-04 10:00:00,000 ERROR {TRACE}", "api", "ERROR", TRACE),
        ("2026-03-04 10:00:00,000 - app.db - ERROR - gone", "api", "ERROR", "- app.db - ERROR - gone"),
        ("2026-03-04 18:00:00.000 +0800 [77] FATAL:  too many", "api", "FATAL", "[77] FATAL:  too many"),
        ("2026/03/04 10:00:00 [error] 7#7: upstream timed out", "api", "error", "7#7: upstream timed out"),
        ("[2026-03-04 10:00:00] WARN: 连接超时", "api", "WARN", "连接超时"),
        (f"{ISO} Error reading from peer", "api", None, "Error reading from peer"),
        ("WARN [2026-03-04 10:00:00,000] slow", "api", "WARN", "slow"),
        ('::1 - - [04/Mar/2026:11:00:00 +0100] "GET / HTTP/1.1" 502', "api", None, '::1 - - "GET / HTTP/1.1" 502'),
        ("E0304 10:00:00.000000    1 sync.go:9] failed", "api", "ERROR", "sync.go:9] failed"),
        ("<27>Mar  4 10:00:00 r1 bgpd[9]: peer down", "r1", "ERROR", "bgpd: peer down"),
        ("Mar  4 10:00:00 r1 %LINK-3-UPDOWN: Gi0/1 down", "r1", None, "%LINK-3-UPDOWN: Gi0/1 down"),
        ("Mar  4 10:00:00 r1 last message repeated", "r1", None, "last message repeated"),
        ("2026-03-04T10:00:00+00:00 r1 sshd[4]: Accepted", "r1", None, "sshd: Accepted"),
        (f'<164>1 {ISO} r1 zebra 9 ID47 [a@1 b="c\\]"][d] \ufeffmtu', "r1", "WARNING", "zebra: mtu"),
        ("<187>9: r1: *Mar  4 10:00:00.000: %LINK-3-UPDOWN: down", "r1", "ERROR", "%LINK-3-UPDOWN: down"),
        ("Mar  4 2026 10:00:00 r1 %%01IFNET/4/LINK_STATE(l)[0]:down", "r1", None, "%%01IFNET/4/LINK_STATE(l): down"),
        ("[Wed Mar 04 10:00:00.000000 2026] [error] no slot", "api", "error", "no slot"),
        (f"{ISO}   indented, time, again", "api", None, "  indented, time, again"),
        (f"level=error msg=boom time={ISO}\n\tmain.go:1", "api", "error", "boom\n\tmain.go:1"),
        (f"<14>1 {ISO} r1 - - - - up", "r1", "INFO", "up"),
        (json.dumps({"log": "up\n", "stream": "stdout", "time": ISO}), "api", None, "up"),
        (json.dumps({"time": T * 1000, "level": 50, "msg": "up", "hostname": "h"}), "h", "ERROR", "up"),
        (f"time={ISO} level=warn queue=orders depth=9", "api", "warn", "queue=orders depth=9"),
    ],
)
def test_one_record(tmp_path, text, entity, level, message):
    logs = open_logs(write(tmp_path / "api-7d9f8c6b5-x2k4q.log.1", text + "\n"), SETTLED)
    assert (lines_of(logs), losses_of(logs)) == ([(T, entity, level, message)], [])


def test_journald(tmp_path):
    base = {"__REALTIME_TIMESTAMP": f"{T}000000", "_HOSTNAME": "h1", "PRIORITY": "3"}
    unit = base | {"_SYSTEMD_UNIT": "pgbouncer.service", "MESSAGE": list(b"\x1b[1mpool full")}
    kernel = base | {"SYSLOG_IDENTIFIER": "kernel", "MESSAGE": "eth0 down"}
    path = write(tmp_path / "journal.json", json_lines([unit, kernel]))
    assert lines_of(open_logs(path)) == [(T, "h1", "ERROR", "eth0 down"), (T, "pgbouncer", "ERROR", "pool full")]
    assert entities_of(open_logs(path, ReadOptions(entities=frozenset({"h1"})))) == ("h1",)


@pytest.mark.parametrize(
    "text", [f"<11>1 {ISO} web-1 checkout 9 - - boom", f"{ISO} ERROR [checkout] boom", f"{ISO} checkout ERROR boom"]
)
def test_a_known_name_in_the_line_is_its_entity(tmp_path, text):
    logs = open_logs(write(tmp_path / "logs.txt", text), ReadOptions(entities=frozenset({"checkout"})))
    assert lines_of(logs) == [(T, "checkout", "ERROR", "boom")]


def test_a_file_that_names_no_entity_can_be_given_one(tmp_path):
    path = write(tmp_path / "logs.txt", f"{ISO} up\n")
    with pytest.raises(InputError, match=r"SERVICE=logs\.txt"):
        open_logs(path)
    assert entities_of(open_logs(f"api={path}")) == ("api",)


def test_repeats_in_whole_seconds_are_kept_but_not_those_of_overlapping_files(tmp_path):
    for name in ("api.log", "api.log.1"):
        write(tmp_path / name, f"{ISO} retry\n" * 3)
    assert len(lines_of(open_logs(tmp_path))) == 3


def test_a_page_of_hits_is_partial(tmp_path):
    answer = {"timed_out": True, "hits": {"total": {"value": 5000}, "hits": [*map(hit, LINES[:10])]}}
    timed_out, page = losses_of(open_logs(write(tmp_path / "hits.json", json.dumps(answer))))
    assert "timed out" in timed_out and "only 10 of the 5,000 hits" in page


def test_changes_from_a_spreadsheet(tmp_path):
    text = 'Deploys\n\nDate;Service;Type;Description;Diff\n04.03.2026 10:00;api;config;Pool;"- 5\n+ 50"\n'
    (change,) = open_changes(write(tmp_path / "c.csv", text), SETTLED).read(Changes(window=ALL_TIME)).changes
    assert (change.timestamp, change.entity, change.kind, change.diff) == (T, "api", "config", "- 5\n+ 50")


@pytest.mark.parametrize(
    "text",
    [
        '{"Edges": [{"From": "a", "To": "b"}, {"from": "a", "to": "b"}]}',
        '[{"source": "a", "target": "b"}]',
        '{"data": [{"parent": "a", "child": "b", "callCount": 7}]}',
        "edges:\n  - {from: a, to: b}\n",
        "a: [b]\nb:\n",
        "```yaml\na: [b]\n```\n",
        '```json\n{\n"edges": [\n{"from": "a", "to": "b"},\n{"from": "a", "to": "b"}\n]}\n```\n',
        "Map\nFrom;To\na;b\n",
    ],
)
def test_topologies(tmp_path, text):
    assert open_topology(write(tmp_path / "map", text)).edges == [Edge(source="a", target="b")]


def test_yaml_does_not_turn_names_into_other_things(tmp_path):
    assert open_topology(write(tmp_path / "map", "- {from: no, to: 010}")).edges == [Edge(source="no", target="010")]


def test_a_syslog_line_that_is_cut_off_is_not_taken_for_a_stack_trace(tmp_path):
    logs = open_logs(write(tmp_path / "syslog", "Mar  4 10:00:00 r1 a: x\nMar  4 10:0"), SETTLED)
    assert lines_of(logs) == [(T, "r1", None, "a: x")]
    assert "cut off" in losses_of(logs)[0]
