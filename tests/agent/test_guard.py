import sys

import pytest

from ops_rca.agent.guard import DAY, as_planned, rule_on, without_forbidden
from ops_rca.agent.settings import GuardPolicy, LoopSettings
from ops_rca.api.running import investigate
from ops_rca_connectors.devices.model import Device
from ops_rca_connectors.query import (
    Changes,
    Inventory,
    LogCount,
    LogPattern,
    LogSample,
    Series,
    States,
    ToolCall,
    Window,
)
from ops_rca_connectors.reading import Change, Reading
from tests.support.toy import INCIDENT, WINDOW, Source, ToyDomain

POLICY = GuardPolicy(
    deny_entities=("vault*",),
    tools={"ping": {"command": ["ping", "-c", "{count}", "{entity}"], "arguments": {"count": ["3", "5"]}}},
)


def days(count):
    return Window(start=WINDOW.end - count * DAY, end=WINDOW.end)


def ping(entity="db", **arguments):
    return ToolCall(window=WINDOW, tool="ping", entities=(entity,), arguments=tuple(arguments.items()))


def run(connectors, **guard):
    return investigate(INCIDENT, connectors, LoopSettings(guard=guard), domain=ToyDomain(), journal=False)


@pytest.mark.parametrize(
    ("query", "outcome", "reason"),
    [
        (Series(window=days(15), entities=("db",), step=600), "allowed", ""),
        (Series(window=days(90), entities=("db",)), "narrowed", "16 days"),
        (Series(window=days(1), entities=("db",), step=1), "narrowed", "11000 points"),
        (Series(window=WINDOW, entities=("db",), step=0), "refused", "step"),
        (Series(window=days(-1), entities=("db",)), "refused", "window"),
        (Series(window=WINDOW, entities=("vault-1",)), "refused", "vault-1 is not permitted"),
        (LogSample(window=WINDOW, entities=("db",), limit=10**6), "narrowed", "2000 lines"),
        (ToolCall(window=WINDOW, tool="reboot"), "refused", "not a declared tool"),
        (ping(count="3"), "needs_approval", ""),
        (ping(count="9999"), "refused", "count must be one of 3, 5"),
        (ping(count="3", flood="yes"), "refused", "exactly: count"),
        (ping("vault-1", count="3"), "refused", "not permitted"),
        (ping("-f", count="3"), "refused", "whose name"),
        (ping("db; echo hello", count="3"), "refused", "whose name"),
    ],
)
def test_rulings(query, outcome, reason):
    ruling = rule_on(query, POLICY, live=True)
    assert ruling.outcome == outcome and reason in ruling.reason


def test_local_files_may_be_asked_about_all_time():
    assert rule_on(Inventory(window=Window(start=0, end=7e9), of="logs"), POLICY, live=False).outcome == "allowed"


def test_a_narrowed_count_keeps_its_shape_and_cannot_prove_silence_where_it_was_cut():
    query = LogCount(window=days(20), patterns=(LogPattern(entity="vault"), LogPattern(entity="db")), step=3 * DAY)
    ruling = rule_on(query, POLICY, live=True)
    reading = as_planned(Source(kind="logs").read(ruling.narrowed), query, ruling)
    assert [count.counts.tolist() for count in reading.counts] == [[0] * 7, [0, 0, 1, 1, 1, 1, 1]]
    assert reading.query == query and reading.is_complete("db", days(14))
    assert not reading.is_complete("db", days(15)) and not reading.is_complete("vault", days(1))


def test_a_query_that_names_no_entity_brings_in_no_forbidden_data():
    changes = tuple(Change(timestamp=1, entity=name, kind="deploy", summary="v2") for name in ("db", "vault"))
    reading = Reading(query=Changes(window=WINDOW), source="git", status="complete", changes=changes)
    screened = without_forbidden(reading, POLICY)
    assert screened.changes == changes[:1]
    assert screened.is_complete("db") and not screened.is_complete("vault")


def test_a_refused_query_never_reaches_the_source_and_becomes_an_unknown():
    metrics, logs = Source(), Source("logs", "logs")
    report = run([metrics, logs], deny_entities=["db"], queries=["inventory", "series"])
    assert not logs.asked and not any("db" in getattr(query, "entities", ()) for query in metrics.asked)
    refusals = [unknown.summary for unknown in report.unknowns if "guard refused" in unknown.summary]
    assert "db is not permitted" in refusals[0] and "log_sample queries are not on the allow-list" in refusals[1]


@pytest.mark.parametrize(("indices", "asked"), [("logs-app-*", 1), ("logs-app-*,audit", 0), ("*", 0)])
def test_permitted_indices(indices, asked):
    logs = Source("opensearch", "logs")
    logs.indices = (indices,)
    report = run([Source(), logs], indices=["logs-*"])
    assert len(logs.asked) == asked
    assert any("does not permit the index" in unknown.summary for unknown in report.unknowns) is not bool(asked)


def test_a_low_risk_command_runs_on_the_leading_suspect_and_is_quoted_redacted():
    command = [sys.executable, "-c", "print('{entity} is run by a@example.com')"]
    report = run([Source()], tools={"owner": {"command": command, "risk": "low"}})
    assert report.notes[0].startswith("owner on db answered (quoted, not checked): db is run by [email-")


def test_a_command_that_is_missing_is_a_note():
    report = run([Source()], tools={"look": {"command": ["no-such-program"], "risk": "low"}})
    assert report.notes[0].startswith("look on db failed: cannot run no-such-program")


def test_a_tool_is_not_planned_outside_its_entities():
    tool = Source("look", "logs")
    run([Source(), tool], tools={"look": {"risk": "low", "entities": ["switch-*"]}})
    assert not tool.asked


def test_a_high_risk_call_with_nobody_to_ask_is_refused_and_listed():
    tool = Source("restart", "logs")
    report = run([Source(), tool], tools={"restart": {}})
    assert not tool.asked
    assert report.unknowns[-1].summary == "restart on db was not run: it is high-risk and there was nobody to ask."


def test_a_forbidden_device_is_left_out():
    devices = (Device(name="r1"), Device(name="r2"))
    query = States(window=Window(start=0, end=1))
    reading = Reading(query=query, source="x", status="complete", entities=("r1", "r2"), devices=devices)
    kept = without_forbidden(reading, GuardPolicy(deny_entities=("r2",)))
    assert (kept.devices, kept.entities, kept.gaps[0].entity) == (devices[:1], ("r1",), "r2")
