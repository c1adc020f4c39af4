"""The whole way: a Prometheus rule, Alertmanager, a diagnosis on Prometheus and OpenSearch, chat, and a browser."""

import json
import re
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

from tests.support import chat, servers
from tests.support.browser import chromium
from tests.support.service import TOKEN, Server, running

pytestmark = pytest.mark.xdist_group("live")


def moved(records, shift):
    return [one | {"timestamp": (datetime.fromisoformat(one["timestamp"]) + shift).isoformat()} for one in records]


def test_a_real_alert_ends_on_a_report_page(storm, tmp_path):
    logs = servers.opensearch()
    # The recording goes on past the present, so the incident is still under way when the rule fires.
    shift = timedelta(seconds=int((datetime.now(UTC) - datetime.fromisoformat(storm.start)).total_seconds()) - 120)
    samples = pl.read_csv(storm.folder / "metrics.csv", infer_schema=False)
    samples = samples.with_columns(timestamp=pl.col("timestamp").cast(pl.Float64) + shift.total_seconds())
    changes = moved(map(json.loads, (storm.folder / "changes.jsonl").read_text().splitlines()), shift)
    (tmp_path / "changes.jsonl").write_text("\n".join(map(json.dumps, changes)))
    documents = map(servers.document, moved(servers.bundle_lines(storm.folder), shift))

    series = f'sync_lag_seconds{{service="{storm.job}"}}'
    rule = {"alert": "JobLate", "expr": f"{series} > 2 * ({series} offset 30m)"}
    rule["for"] = "8s"  # an alert that fires before Prometheus has found Alertmanager waits a minute
    rule["annotations"] = {"summary": "{{ $labels.service }} is running late"}
    (tmp_path / "rules.yml").write_text(json.dumps({"groups": [{"name": "jobs", "rules": [rule]}]}))

    with chat.Slack().running() as slack, servers.logs_in(logs, documents):
        settings = {"server": {"slack": slack.settings(channel="oncall"), "alerts": {"gather_seconds": 1}}}
        server = Server(tmp_path, [], settings, slack.environment())
        login = {"authorization": {"credentials": TOKEN}}
        with servers.alertmanager(f"{server.url}/v1/alerts", http_config=login) as alertmanager:
            config = {
                "global": {"evaluation_interval": "1s"},
                "rule_files": [str(tmp_path / "rules.yml")],
                "alerting": {"alertmanagers": [{"static_configs": [{"targets": [alertmanager.url[7:]]}]}]},
            }
            with servers.prometheus(samples, config=config) as prometheus:
                server.arguments += ["--prometheus", prometheus.url, "--elasticsearch", logs]
                server.arguments += ["--changes", "changes.jsonl", "--topology", str(storm.folder / "topology.json")]
                with running(server), chromium() as browser:
                    opening, answer = slack.said("oncall", 2)
                    page = browser.new_page()
                    page.goto(re.search(r"<(http[^|]+)\|", answer)[1])

                    assert opening.startswith(f"JobLate: {storm.job} is running late")
                    assert answer.startswith("Cause confirmed") and storm.cause in answer, answer
                    assert storm.cause in page.locator("#map .is-cause title").text_content()
                    assert page.locator(".overview .line").first.is_visible()
                    [run] = server.diagnoses()
                    report = server.get(f"/v1/diagnoses/{run['id']}/report").json()
                    holding = {one["source_kind"] for one in report["evidence"] if one["result"] == "holds"}
                    assert {"metrics", "logs"} <= holding
                    [fired] = report["incident"]["alerts"]
                    assert fired["name"] == "JobLate" and "sync_lag_seconds" in fired["link"]

                    slack.say(server, "oncall", "is it fixed now?", slack.posted("oncall")[0]["ts"], mention=False)
                    assert "Right now" in slack.said("oncall", 4)[3]
                    page.reload()
                    assert "The symptom goes on" in page.locator("#state-now").text_content()
