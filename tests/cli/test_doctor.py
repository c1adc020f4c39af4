from pathlib import Path

from ops_rca.api import doctor
from tests.support.command import as_files
from tests.support.proxies import serving


def test_roles_and_blind_spots_come_with_next_steps(ops_rca, tiny):
    checkup = ops_rca("doctor", *as_files(tiny), "--entity", "db", "--format", "json").json
    db, shop, *others = checkup["entities"]
    assert (db["name"], db["series"], db["metric_roles"], shop["depends_on"]) == ("db", 1, ["latency"], ["db"])
    assert [(one["role"], one["family"], one["source"]) for one in db["metrics"]] == [("latency", "latency", "guess")]
    assert "errors" in db["log_roles"] and db["log_lines"] in (240, 241)
    assert {entity["name"]: entity["metrics_without_role"] for entity in others}["mailer"] == ["frobnications"]
    spots = {spot["summary"].partition(":")[0]: spot for spot in checkup["blind_spots"]}
    assert {key: spot["entities"] for key, spot in spots.items()} == {
        "No change records": [],
        "No metrics and no logs": ["cache"],
        "Logs but no metrics": ["mailerd"],
        "Metrics but no logs in this window": ["mailer"],
        "Not in the topology": ["mailerd"],
        "No metric is recognised as a symptom, such as latency, errors or lag.": ["mailer"],
        "Edges that are only inferred from labels and log lines.": ["mailer -> cache"],
    }
    assert spots["Logs but no metrics"]["next_step"].endswith('"mailer" = ["mailerd"]')


def test_following_the_advice_removes_the_blind_spots(ops_rca, tiny):
    Path("roles.yaml").write_text("series: [{role: latency, match: frobnications}]")
    Path("ops-rca.toml").write_text('roles = "roles.yaml"\n[identity.aliases]\n"mailer" = ["mailerd"]')
    assert ops_rca("doctor", *as_files(tiny)).out.startswith("Ready: 3 entities seen, 3 blind spots.")


def test_a_failed_source_leads_and_is_not_read_as_missing_logs(ops_rca, tiny):
    with serving(lambda _: (401, {})) as server:
        outcome = ops_rca(
            "doctor", "--metrics", tiny / "metrics.csv", "--elasticsearch", server.url, "--end", "2026-03-04 11:00"
        )
    assert outcome.out.startswith("Not ready: elasticsearch failed.")
    assert "OPS_RCA_ELASTICSEARCH__TOKEN" in outcome.out and "Metrics but no logs" not in outcome.out


def test_only_so_many_are_examined_and_none_that_the_guard_forbids(ops_rca, tiny, monkeypatch):
    monkeypatch.setattr(doctor, "EXAMINED", 1)
    Path("ops-rca.toml").write_text('[guard]\ndeny_entities = ["db"]')
    checkup = ops_rca("doctor", "--bundle", tiny, "--format", "json").json
    assert [entity["name"] for entity in checkup["entities"] if entity["examined"]] == ["shop"]
    assert "db" not in [entity["name"] for entity in checkup["entities"]]
