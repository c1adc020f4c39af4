from xml.etree import ElementTree

import pytest

from ops_rca.evaluation import output
from ops_rca.evaluation.baseline import compare, regressions
from ops_rca.evaluation.expect import Expectation
from ops_rca.evaluation.grading import grade, path_closeness
from ops_rca.evaluation.results import Grade, Results
from ops_rca.model.report import Action, Candidate, Evidence, Link, Report, RootCause, Spent, Unknown

CAUSE = {"entity": "worker", "mechanism": "retry_storm", "path": ["worker", "db", "job"], "action": "rollback"}
CITATIONS = [{"entity": "worker", "source": "metrics", "contains": "RETRIES"}, {"entity": "worker", "source": "logs"}]
EXPECTED = Expectation(verdict="confirmed", causes=CAUSE, must_cite=CITATIONS, must_not_blame="db")


def evidence(id, entity, source="metrics", result="holds"):
    check = {"check": "shifted" if source == "metrics" else "logged", "role": ["retries"], "at": "origin"}
    check = {"origin": entity, "spec": check}
    return Evidence(id=id, source_kind=source, entity=entity, query="retries", result=result, summary="s", check=check)


def report(verdict="confirmed", entity="worker", cites=("e1", "e2"), logs="holds", queries=20, **changed):
    chain = [Link(cause="retries", effect="lag", evidence=list(cites))]
    shared = {"entity": entity, "mechanism": "retry_storm", "chain": chain, "route": [entity, "db", "job"]}
    actions = [Action(entity=entity, operation="Roll back", verify="Retries fall", kind="rollback")]
    return Report(
        verdict=verdict,
        root_causes=[RootCause(**shared | {"actions": actions} | changed)] if verdict == "confirmed" else [],
        candidates=[Candidate(**shared, status="open", evidence=[])] if verdict != "no_incident" else [],
        evidence=[evidence("e1", "worker"), evidence("e2", "worker", "logs", logs), evidence("e3", "mailer")],
        unknowns=[Unknown(entity=name, summary="blind", next_step="look") for name in "abcd"],
        spent=Spent(queries=queries),
    )


def graded(expectation=EXPECTED, **differences):
    return grade("case", report(**differences), expectation)


def test_a_right_answer_with_its_evidence_gets_full_marks():
    result = graded()
    assert (result.outcome, result.passed, result.problems) == ("right", True, [])
    assert (result.evidence_f1, result.path_closeness, result.action_right, result.queries) == (1, 1, True, 20)


@pytest.mark.parametrize(
    ("differences", "outcome", "problem"),
    [
        ({"cites": ["e1"]}, "partial", "check: logs of worker holds but is not cited for the answer (e2: s)"),
        ({"logs": "fails"}, "partial", "check: logs of worker fails (e2: s)"),
        ({"logs": "unknown"}, "partial", "link: retries -> lag lacks evidence that holds"),
        ({"chain": []}, "partial", "link: worker is confirmed with no chain"),
        ({"mechanism": None}, "partial", "mechanism: expected retry_storm, got none"),
        ({"route": ["worker", "job"]}, "partial", "link: worker -> db is missing"),
        ({"actions": []}, "partial", "action: expected rollback on worker, got none"),
        ({"verdict": "suspected"}, "partial", "verdict: expected confirmed, got suspected"),
        ({"verdict": "unknown"}, "abstained", "cause: worker is not named; it is candidate 1 (open)"),
        ({"verdict": "no_incident"}, "missed", "cause: worker is not named; it is no candidate"),
        ({"entity": "mailer"}, "wrong", "cause: blames mailer, but the cause is worker"),
        ({"verdict": "suspected", "entity": "db"}, "wrong", "cause: blames db, but the cause is worker"),
    ],
)
def test_each_shortfall_fails_and_is_named(differences, outcome, problem):
    result = graded(**differences)
    assert (result.outcome, result.passed) == (outcome, False)
    assert problem in result.problems


def test_evidence_f1_pays_for_both_omission_and_padding():
    assert graded(cites=["e1"]).evidence_f1 == pytest.approx(2 / 3, abs=0.001)
    assert graded(cites=["e1", "e2", "e3"]).evidence_f1 == 0.8
    assert graded(cites=["e3"]).evidence_f1 == 0


def test_abstaining_passes_only_where_expected_and_with_the_blind_spot_up_front():
    blind = Expectation(verdict=["unknown", "suspected"], causes={"entity": "worker"}, must_list_as_unknown="c")
    assert (graded(blind, verdict="unknown").outcome, graded(blind, verdict="unknown").passed) == ("abstained", True)
    assert graded(blind).outcome == "overclaimed"
    assert not graded(blind.model_copy(update={"must_list_as_unknown": ["d"]}), verdict="unknown").passed


def test_any_accusation_in_a_healthy_case_is_wrong():
    healthy = Expectation(verdict="no_incident")
    assert graded(healthy, verdict="no_incident").passed
    assert graded(healthy).outcome == graded(healthy, verdict="suspected").outcome == "wrong"


def test_two_faults_need_both_causes_and_a_budget_binds():
    assert not graded(Expectation(verdict="confirmed", causes=[CAUSE, {"entity": "dns"}])).passed
    assert not graded(Expectation(verdict="confirmed", causes=CAUSE, max_queries=19)).passed


def test_either_end_of_a_link_has_a_perfect_path():
    link = Expectation(verdict="confirmed", causes={"entity": ["worker", "db"], "path": ["db", "job"]})
    assert graded(link).path_closeness == graded(link, entity="db", route=["db", "job"]).path_closeness == 1


@pytest.mark.parametrize(("found", "edits"), [("abcd", 0), ("abd", 4), ("axcd", 6), ("dcba", 6), ("xy", 10), ("a", 6)])
def test_path_closeness_counts_the_nodes_and_edges_to_insert_and_delete(found, edits):
    assert path_closeness("abcd", found) == pytest.approx(1 - edits / (7 + 2 * len(found) - 1))


def test_a_regression_shows_the_link_and_the_check_that_changed():
    found = regressions(graded(logs="fails", route=["worker", "job"]), graded())
    assert "link lost: worker -> db" in found
    assert "check worker logs: logged retries: holds -> fails" in found


@pytest.mark.parametrize(
    ("before", "now", "worse"),
    [
        ({}, {}, False),
        ({"verdict": "unknown"}, {"verdict": "unknown"}, False),
        ({"verdict": "unknown"}, {}, False),
        ({"entity": "db"}, {"verdict": "unknown"}, False),
        ({"verdict": "unknown"}, {"entity": "db"}, True),
        ({"actions": []}, {"verdict": "suspected"}, True),
        ({}, {"cites": ["e1", "e2", "e3"]}, True),
        ({}, {"queries": 30}, False),
        ({}, {"queries": 40}, True),
    ],
)
def test_only_getting_worse_is_a_regression(before, now, worse):
    assert bool(regressions(graded(**now), graded(**before))) == worse


def test_a_new_failure_a_lost_scenario_and_an_emptied_one_are_regressions():
    baseline = Results(scenarios=[graded().model_copy(update={"name": name}) for name in ("lost", "emptied")])
    now = Results(scenarios=[graded(entity="db"), Grade(name="emptied", outcome="skipped")])
    assert [each.name for each in compare(now, baseline).scenarios if each.regressions] == ["case", "emptied", "lost"]


def test_hostile_names_stay_text_in_the_table_and_the_xml():
    results = Results(
        scenarios=[graded(), graded(entity="<b>\x1b[31m\x00&"), Grade(name="x", outcome="error", problems=["p"])]
    )
    assert "\x1b" not in output.as_text(results)
    suite = ElementTree.fromstring(output.as_junit(results).encode())[0]
    assert [suite.get(count) for count in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert "blames <b> &" in suite.find("testcase/failure").text
