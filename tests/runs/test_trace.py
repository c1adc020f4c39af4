import json
from pathlib import Path

import pytest

from ops_rca.api.history import replay
from ops_rca.api.traces import trace
from ops_rca.config import Settings
from ops_rca.runs.dependencies import build_dependencies
from ops_rca.runs.readers import read_run
from ops_rca.runs.search import PART_CHARS
from tests.support.model_server import NAME, scripted_model

MISREAD = Path(__file__).parents[2] / "fixtures" / "agent_runs" / "misread_stock.json"


def says(agent, text, **more):
    return {"role": "assistant", "name": agent, "content": text, **more}


def looks_up(agent, result, arguments="{}"):
    call = {"id": "c", "function": {"name": "search", "arguments": arguments}}
    return [says(agent, None, tool_calls=[call]), {"role": "tool", "tool_call_id": "c", "content": result}]


def run_of(result, *then, ask="Today is 2025-03-14. What do we report?"):
    later = [says("analyst", text) if isinstance(text, str) else text for text in then]
    return [{"role": "user", "content": ask}, *looks_up("analyst", result), *later]


def test_a_contradiction_that_reaches_the_answer_is_confirmed_with_its_path(ops_rca):
    report = ops_rca("trace", MISREAD, "--format", "json").json
    best, evidence = report["candidates"][0], {one["id"]: one for one in report["evidence"]}
    assert (report["verdict"], best["step"], best["entity"], best["status"]) == ("confirmed", 3, "stock", "confirmed")
    assert best["route"] == ["step 3 (stock)", "step 4 (planner)", "step 5 (buyer)"]
    chain = report["root_causes"][0]["chain"]
    assert [evidence[id_]["result"] for link in chain for id_ in link["evidence"]] == ["holds"] * 3
    steps = read_run(MISREAD).steps
    for sample in (sample for one in evidence.values() for sample in one["samples"]):
        number, quotation = sample.removeprefix("[step ").split("] ", 1)
        assert quotation in steps[int(number)].content


@pytest.mark.parametrize(
    ("result", "then"),
    [
        ('{"population": 56583}', ["The population is 57,000."]),
        ('{"revenue": 4512000}', ["The revenue is 4.5 million."]),
        ('{"temperature": 38.5}', ["The temperature is 101.3."]),
        ('{"price": 125, "quantity": 3}', ["The price is 375."]),
        ('{"price": 125}', ["The price with tax is 149."]),
        ('{"price": 125, "currency": "EUR"}', ["The price is $137."]),
        ('{"price": 125}', ["Last year's price was 110."]),
        ('{"price": 125}', ["The price is not 140."]),
        ('{"stock": 125}', [*looks_up("analyst", "restocked"), "The stock is 140."]),
        ('{"stock": 125}\nsoon 14', ["The stock is 14."]),
        ('{"price": 125}', ["The price is 140.", "I was wrong: the price is 125."]),
        ('{"price": 125}', ["The price is 140.", "I was wrong to say 140: the price is 125."]),
        ('[{"price": 125}, {"price": 160}]', ["The price is 140."]),
        ('{"price": 125, "width": 310}', ["The width is 377.", "So the price is 125 for the part."]),
    ],
)
def test_what_may_be_right_or_harmless_is_not_confirmed(result, then):
    assert trace(run_of(result, *then)).verdict != "confirmed"


@pytest.mark.parametrize(
    ("run", "step", "mechanism"),
    [
        (
            run_of("[]", "There are no overdue invoices.", says("writer", "All accounts are settled.")),
            3,
            "empty_as_fact",
        ),
        (
            run_of('{"rate": 1.07, "as_of": "2023-01-05"}', "The rate is 1.07.", says("writer", "Use 1.07.")),
            2,
            "stale_data",
        ),
        (
            run_of(
                '{"unit_cost": 415}',
                "The unit cost is 415.",
                says("checker", "The unit cost is 451."),
                says("writer", "Quote 451."),
            ),
            4,
            "conflict",
        ),
        (run_of('{"late_fee": 415}', "All checked.", says("writer", "The late fee is 150.")), 3, "dropped_finding"),
        (run_of('[{"open": true}, {"open": true}, {"open": false}]', "There are 4 open tickets."), 3, "miscount"),
    ],
)
def test_signs_that_fall_short_of_proof_are_suspected(run, step, mechanism):
    report = trace(run)
    assert (report.verdict, report.candidates[0].step, report.candidates[0].mechanism) == ("suspected", step, mechanism)
    assert report.unknowns and not report.root_causes


def test_a_run_with_nothing_visibly_wrong_gives_leads_and_no_cause():
    report = trace(run_of('{"price": 125}', "The price is 125."))
    assert report.verdict == "unknown" and report.candidates and report.unknowns


def test_a_caveat_on_a_faithful_report_does_not_outrank_the_result_that_the_answer_rests_on():
    best = trace(run_of('{"price": 125}', "The price is 125. I assume that this is all you need.")).candidates[0]
    assert best.step == 2
    best = trace(run_of('{"price": 125}', "The price is 125. I assume a shipping fee of 340.")).candidates[0]
    assert best.step == 3


def test_a_result_that_the_answer_does_not_use_is_no_lead_however_much_it_is_quoted():
    asides = [says("clerk", f"Ticket INC-20417 is still open{'!' * n}") for n in range(4)]
    report = trace(run_of("ticket INC-20417", *asides, says("writer", "We should order more of the blue ones.")))
    assert 2 not in [candidate.step for candidate in report.candidates[:3]]


def test_edges_come_from_calls_values_and_citations():
    run = run_of(
        "ticket INC-20417", "See INC-20417.", says("b", "Noted.", id="m"), says("c", "As in [step 3].", cites=["m"])
    )
    edges = build_dependencies(read_run(run)).graph.edges(data="via")
    assert set(edges) == {(1, 2, "call"), (2, 3, "value"), (3, 5, "citation"), (4, 5, "citation")}


def test_secrets_reach_neither_report_nor_journal_and_the_journal_replays_and_traces(tmp_path):
    settings, secret = Settings(data_dir=tmp_path), "hunter2hunter2"
    report = trace(run_of("[]", f"With password={secret} I found that there are none."), config=settings)
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert "password" in report.model_dump_json()
    assert secret not in report.model_dump_json() and secret.encode() not in stored
    assert replay(report.run_id, settings).report.candidates == report.candidates
    agents = [step.agent for step in read_run(tmp_path / "runs" / report.run_id).steps]
    assert agents[:3] == ["user", "plan", "read_run"] and agents[-1] == "report"


def test_a_guard_that_allows_no_tool_leaves_the_run_unread():
    report = trace(MISREAD, config=Settings(guard={"queries": ["series"]}))
    assert report.verdict == "unknown" and not report.candidates


def long_run():
    steps = [says(f"agent{n % 3}", f"Turn {'x' * n}: " + "more of the same " * (PART_CHARS // 170)) for n in range(25)]
    steps[22]["content"] += "I chose the wrong city."
    return steps


@pytest.mark.xdist_group("model")
def test_the_model_reads_every_part_and_a_later_one_overturns_its_answer():
    def reply(request):
        unread = {one["step"] for one in json.loads(request["messages"][1]["content"])["unread_steps"]}
        if 22 in unread:
            return {"step": 22, "quote": "I chose the wrong city", "reason": "wrong city"}
        return {"step": 2, "quote": "more of the same"} if 2 in unread else {"step": None}

    with scripted_model(reply) as model:
        report = trace(long_run(), model=NAME, config=model.settings())
    asked = [json.loads(request["messages"][1]["content"]) for request in model.requests]
    assert sorted(one["step"] for part in asked for one in part["unread_steps"]) == list(range(25))
    assert asked[1]["current_suspect"]["step"] == 2
    assert (report.verdict, report.candidates[0].step, report.candidates[0].proposer) == ("unknown", 22, "model")
    assert replay(report.run_id).report.candidates == report.candidates


@pytest.mark.xdist_group("model")
def test_an_invented_quotation_is_dropped_and_a_spent_budget_is_said():
    with scripted_model({"step": 4, "quote": "I deleted the database", "reason": "made up"}) as model:
        report = trace(long_run(), config=model.settings(max_calls=1))
    assert all(one.proposer == "graph" for one in report.candidates)
    assert "step 4 was dropped" in report.notes[0] and "read 1 of the run's 3 parts" in report.notes[1]
