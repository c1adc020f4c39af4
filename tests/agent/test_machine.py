import os
import random
import threading
import time

import pytest
from langsmith.utils import get_env_var, tracing_is_enabled

import ops_rca.agent.machine  # noqa: F401 - so that no test spends its time budget on this import
from ops_rca.agent.settings import LoopSettings
from ops_rca.api.running import investigate
from tests.support.toy import INCIDENT, Source, ToyDomain, pause


def run(connectors=None, domain=None, budget=None, **options):
    connectors = connectors or [Source(), Source("logs", "logs")]
    settings = LoopSettings(budget=budget or {})
    return investigate(INCIDENT, connectors, settings, domain=domain or ToyDomain(), journal=False, **options)


def test_a_hypothesis_leads_to_a_further_query_and_nothing_is_asked_twice():
    metrics, logs, shown = Source(), Source("logs", "logs"), []
    report = run([metrics, logs], run_id="r1", progress=shown.append)
    assert [query.entities for query in logs.asked] == [("db",)]
    assert len(metrics.asked) == len(set(metrics.asked)) == 4
    assert (report.run_id, report.spent.rounds, report.spent.queries, report.spent.series) == ("r1", 3, 5, 3)
    assert shown.index("Lead: db: it is the busiest") < shown.index("Round 3: read log_sample")


def test_the_store_is_in_planned_order_however_reads_finish():
    levels, jitter = {f"e{n}": 1 for n in range(12)}, random.Random(1)
    report = run([Source(levels=levels, before=lambda query: time.sleep(jitter.random() / 30))])
    assert [candidate.entity for candidate in report.candidates] == list(levels)


@pytest.mark.parametrize(
    ("budget", "said", "leader"),
    [({"queries": 2}, "2 queries", "web"), ({"rounds": 2}, "2 rounds", "db")],
)
def test_a_spent_budget_still_judges_and_reports(budget, said, leader):
    store = {}
    report = run(budget=budget, store=store)
    assert report.candidates[0].entity == leader
    assert any(said in unknown.summary and "cut short" in unknown.summary for unknown in report.unknowns[:3])
    last = list(store.values())[-1]
    assert last.status == "failed" and said in last.gaps[0].reason


@pytest.mark.parametrize("local", [False, True])
def test_the_series_budget_protects_live_sources_only(local):
    class OneAtATime(ToyDomain):
        def plan(self, state, readings):
            return [planned for planned in super().plan(state, readings) if planned.query.key not in readings][:1]

    report = run([Source(local=local)], OneAtATime(), {"series": 2})
    assert report.spent.series == (3 if local else 2)
    assert any("2 series" in note for note in report.notes) is not local


def test_a_source_that_stalls_in_mid_run_is_named_when_time_runs_out():
    released = threading.Event()
    report = run([Source(), Source("opensearch", "logs", before=lambda query: released.wait())], budget={"seconds": 2})
    released.set()
    assert report.candidates[0].entity == "db"
    assert "opensearch: did not answer" in report.unknowns[0].summary
    assert "time budget of 2 s" in report.notes[0]


def test_local_files_are_not_cut_short():
    report = run([Source(before=pause(0.05), local=True)], budget={"seconds": 0.01, "source_seconds": 0.01})
    assert (len(report.candidates), report.notes) == (3, [])


def test_a_domain_that_never_lets_go_is_stopped():
    class Stubborn(ToyDomain):
        def challenge(self, state, readings):
            return {"go_on": True, "notes": ["still curious"]}

    report = run(domain=Stubborn())
    assert (report.spent.rounds, report.notes) == (6, ["still curious"])


@pytest.mark.parametrize("switch", ["LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2", "LANGCHAIN_TRACING"])
def test_the_environment_cannot_switch_tracing_on(monkeypatch, switch):
    seen = []

    class Watching(ToyDomain):
        def scope(self, state, readings):
            seen.append(tracing_is_enabled())
            return {}

    def no_tracer(*args, **kwargs):
        raise SystemExit("a tracer was made")

    monkeypatch.setattr("langchain_core.tracers.langchain.LangChainTracer.__init__", no_tracer)
    monkeypatch.setenv(switch, "true")
    get_env_var.cache_clear()
    try:
        assert tracing_is_enabled()
        run(domain=Watching())
    finally:
        get_env_var.cache_clear()
    assert seen == [False]
    assert os.environ[switch] == "true"
