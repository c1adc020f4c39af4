from itertools import pairwise

import pytest

from ops_rca.agent.incident import IncidentDomain
from tests.support.telemetry import END, NOTICED, ONSET, START, TIMES, Bundle, counter, curve, slow_backend


def causes(report):
    return [(cause.entity, cause.mechanism) for cause in report.root_causes]


def test_two_kinds_of_source_and_a_chain_confirm(tmp_path):
    report = slow_backend().diagnose(tmp_path)
    assert causes(report) == [("store", "slow_dependency")]
    evidence = {item.id: item for item in report.evidence}
    chain = report.root_causes[0].chain
    assert [(link.cause_entity, link.effect_entity) for link in chain] == [
        ("store", "store"),
        ("store", "api"),
        ("api", "web"),
    ]
    assert all(evidence[i].result == "holds" and evidence[i].query for link in chain for i in link.evidence)
    assert {candidate.entity: candidate.status for candidate in report.candidates}["api"] == "symptom"


def test_the_cause_is_found_by_a_later_round(tmp_path):
    report = slow_backend().diagnose(tmp_path, domain=IncidentDomain(challenge=False))
    assert report.verdict == "unknown"
    assert report.unknowns[0].entity == "store"


def test_the_graph_alone_localises_the_fault(tmp_path):
    assert causes(slow_backend().diagnose(tmp_path, domain=IncidentDomain(catalogue=False))) == [("store", None)]


def test_one_kind_of_source_only_suspects(tmp_path):
    bundle = slow_backend()
    bundle.logs = [line for line in bundle.logs if line["level"] == "INFO"]
    report = bundle.diagnose(tmp_path)
    assert (report.verdict, report.root_causes, report.candidates[0].entity) == ("suspected", [], "store")
    assert "two of metrics, logs, traces, changes and state" in " ".join(report.unmet_rules)


@pytest.mark.parametrize(
    ("before", "summary", "verdict"),
    [
        (20, "store 2.1", "confirmed"),
        (2500, "store 2.1", "suspected"),
        (20, "update translations", "suspected"),
        (-200, "store 2.1", "suspected"),
    ],
)
def test_a_change_counts_only_if_it_is_tied(tmp_path, before, summary, verdict):
    bundle = slow_backend()
    bundle.logs = [line for line in bundle.logs if line["level"] == "INFO"]
    bundle.change("store", ONSET - before, summary, kind="deploy")
    assert bundle.diagnose(tmp_path).verdict == verdict


def test_an_unobserved_dependency_of_the_head_leaves_the_cause_unknown(tmp_path):
    bundle = slow_backend()
    bundle.edges.append({"from": "store", "to": "disk-array"})
    report = bundle.diagnose(tmp_path)
    assert (report.verdict, report.unknowns[0].entity) == ("unknown", "disk-array")
    assert report.unknowns[0].next_step


def test_an_open_rival_blocks_confirmation(tmp_path):
    bundle = slow_backend()
    bundle.edges.append({"from": "api", "to": "search"})
    bundle.service("search", ONSET)
    report = bundle.diagnose(tmp_path)
    assert report.verdict != "confirmed"
    assert "search" in " ".join(report.unmet_rules)


def test_without_a_topology_time_order_can_only_suspect(tmp_path):
    bundle = slow_backend()
    bundle.edges = []
    report = bundle.diagnose(tmp_path)
    assert (report.verdict, report.candidates[0].entity) == ("suspected", "store")


def test_without_a_symptom_entity(tmp_path):
    bundle = slow_backend()
    bundle.incident["entity"] = None
    assert bundle.diagnose(tmp_path).candidates[0].entity == "store"


def test_an_alert_that_comes_long_after_the_onset(tmp_path):
    bundle = Bundle("web", edges=[("web", "store")])
    bundle.service("web", START + 830)
    bundle.service("store", START + 800)
    report = bundle.diagnose(tmp_path)
    assert report.candidates[0].entity == "store"
    assert report.since.timestamp() == pytest.approx(START + 800, abs=20)


def healthy():
    bundle = Bundle("web", edges=[("web", "store")])
    bundle.service("web")
    bundle.service("store")
    return bundle


def test_no_incident_names_the_signals_that_were_read(tmp_path):
    report = healthy().diagnose(tmp_path)
    assert (report.verdict, report.candidates) == ("no_incident", [])
    assert "http_request_duration_p95_seconds" in report.headline


@pytest.mark.parametrize("damage", ["dead scrape", "frozen", "no such signal", "no such entity", "sick dependency"])
def test_what_is_not_seen_is_never_no_incident(tmp_path, damage):
    bundle = healthy()
    own = [row for row in bundle.metrics if row["entity"] == "web"]
    if damage == "dead scrape":
        bundle.metrics = [row for row in bundle.metrics if row["entity"] != "web" or row["timestamp"] < NOTICED + 60]
    elif damage == "frozen":
        for before, row in pairwise(own):
            if row["timestamp"] >= ONSET:
                row["value"] = before["value"]
    elif damage == "no such signal":
        bundle.metrics = [row for row in bundle.metrics if row["metric"] == "http_requests_total"]
    elif damage == "no such entity":
        bundle.incident["entity"] = "wbe"
    else:
        bundle.drop("store")
        bundle.service("store", ONSET)
    report = bundle.diagnose(tmp_path)
    assert report.verdict in ("unknown", "suspected")
    assert report.unknowns[0].next_step


def full_database(connections, limit=None):
    bundle = Bundle("job", "the job is late", edges=[("job", "db")])
    bundle.metric("job", "sync_lag_seconds", curve(2, 300, ONSET + 30))
    bundle.metric("db", "pg_stat_database_numbackends", curve(20, connections, noise=0))
    bundle.metric("db", "pg_stat_database_xact_commit", counter(100))
    if limit:
        bundle.metric("db", "pg_settings_max_connections", curve(limit, noise=0))
    bundle.log("job", "INFO", "batch {n} started", 10)
    bundle.log("db", "FATAL", "sorry, too many clients already", 2, since=ONSET + 5)
    return bundle


@pytest.mark.parametrize("limit", [None, 100, 120])
def test_refusals_prove_the_limit_whatever_the_metrics_call_it(tmp_path, limit):
    assert causes(full_database(97, limit).diagnose(tmp_path)) == [("db", "pool_exhaustion")]


def test_sources_that_disagree_are_a_conflict_and_confirm_nothing(tmp_path):
    report = full_database(40, 500).diagnose(tmp_path)
    assert report.verdict == "unknown"
    assert "at most 40 of 500" in report.conflicts[0].summary


def test_clocks_hours_apart_are_reported_and_not_correlated(tmp_path):
    bundle = slow_backend()
    bundle.logs = []
    for entity in ("web", "api", "store"):
        bundle.log(entity, "INFO", "tick {n}", 10, since=START + 3600, until=END + 3600)
    bundle.log("store", "WARN", "slow request {n}", 2, since=START + 3600, until=END + 3600)
    report = bundle.diagnose(tmp_path)
    assert report.verdict != "confirmed"
    assert "1 h ahead" in report.conflicts[0].summary
    assert not [item for item in report.evidence if item.source_kind == "logs" and item.result == "holds"]


@pytest.mark.parametrize(("port", "verdict"), [("eth1", "confirmed"), ("eth7", "unknown")])
def test_a_flapping_port_matters_only_on_the_path(tmp_path, port, verdict):
    edges = [("host", "r1", "eth0", "eth0"), ("r1", "r2", "eth1", "eth0")]
    bundle = Bundle("host", "transfers time out", edges=edges)
    is_up = ((TIMES < ONSET) | (TIMES // 45 % 2 == 0)).astype(float)
    bundle.metric("host", "timeouts_total", counter(0.01, 5, ONSET + 45))
    for entity, own in (("host", "eth0"), ("r1", "eth0"), ("r1", "eth1"), ("r2", "eth0")):
        bundle.metric(entity, "ifHCOutOctets", counter(1e6), ifName=own)
    bundle.metric("r1", "ifOperStatus", 2 - is_up, ifName=port)
    bundle.log("r1", "ERROR", f"%LINK-3-UPDOWN: Interface {port}, changed state to down", 90, since=ONSET + 10)
    report = bundle.diagnose(tmp_path)
    assert report.verdict == verdict, report.unmet_rules
    if verdict == "confirmed":
        assert causes(report) == [("r1", "link_flap")]
        assert [(hop.entity, hop.faulty) for hop in report.root_causes[0].path] == [
            ("host", False),
            ("r1", True),
            ("r2", False),
        ]
    else:
        assert "off the affected path" in report.ruled_out[0].reason


def test_a_fault_is_localised_through_series_that_have_no_role(tmp_path):
    bundle = Bundle("shop", "conversions have collapsed", edges=[("shop", "ranker")])
    bundle.metric("shop", "conversions_per_minute", curve(80, 5, ONSET + 60))
    bundle.metric("ranker", "frobnication_index", curve(2, 40))
    report = bundle.diagnose(tmp_path)
    assert (report.verdict, report.candidates[0].route) == ("suspected", ["ranker", "shop"])
