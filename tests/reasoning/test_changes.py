"""A change needs a tie. Being recent is none."""

import pytest

from tests.support.built import answer, facts, ranked, rollbacks
from tests.support.built_faults import HARMLESS, KEY_ERROR, RENAMED_FIELD, bad_deploy, failing_api, healthy, slow_store
from tests.support.telemetry import ONSET


def undone(report, *summaries):
    return [summary for summary in summaries if any(summary in operation for operation in rollbacks(report))]


@pytest.mark.parametrize(
    ("before", "summary", "is_tied"),
    [(20, "Release 2.1", True), (2500, "Release 2.1", False), (-200, "Release 2.1", False), (20, "Fix a typo", False)],
    ids=["harm begins with it", "long before", "after the harm", "cosmetic"],
)
def test_only_a_tied_change_is_a_second_source_and_is_undone(before, summary, is_tied):
    report = failing_api().changed("api", summary, at=ONSET - before).report()
    assert answer(report) == ("confirmed" if is_tied else "suspected", "api")
    assert undone(report, summary) == [summary] * is_tied


def test_content_ties_a_change_however_old():
    system = failing_api().says("api", KEY_ERROR).changed("api", "Release 2.1", RENAMED_FIELD, at=ONSET - 2500)
    assert undone(system.report(), "Release 2.1") == ["Release 2.1"]


def test_content_goes_before_timing():
    report = bad_deploy().changed("api", *HARMLESS, at=ONSET - 2).report()
    assert undone(report, "Release 2.1", HARMLESS[0]) == ["Release 2.1"]


def test_of_several_changes_with_timing_alone_none_is_undone():
    report = failing_api().changed("api", "Release 2.1").changed("api", *HARMLESS, at=ONSET - 5).report()
    assert (ranked(report)[0], rollbacks(report)) == ("api", [])
    assert "Release 2.1" in facts(report, "change")
    assert HARMLESS[0] in facts(report, "change")


def test_a_change_that_was_taken_back_before_the_harm_is_not_undone():
    system = failing_api().says("api", KEY_ERROR).changed("api", "Release 2.1", RENAMED_FIELD, at=ONSET - 2500)
    report = system.changed("api", "Revert Release 2.1", at=ONSET - 2000).report()
    assert (answer(report), rollbacks(report)) == (("confirmed", "api"), [])


def test_the_change_that_only_the_sick_replica_has_is_undone():
    system = healthy().slow("web").without("api", "metrics").changed("api", *HARMLESS)
    for version, now in (("v2.0", None), ("v2.1", 2.0)):
        system.gauge("api", "http_request_duration_p95_seconds", 0.05, now, version=version)
    report = system.changed("api", "Canary of v2.1", at=ONSET - 1000).report()
    assert undone(report, "Canary of v2.1", HARMLESS[0]) == ["Canary of v2.1"]


@pytest.mark.parametrize("victim", ["web", "api"])
def test_a_change_at_a_victim_does_not_move_the_origin(victim):
    report = slow_store().changed(victim, "Release 2.1").report()
    assert (answer(report), rollbacks(report)) == (("confirmed", "store"), [])


def test_a_change_without_harm_is_no_incident():
    assert healthy().changed("api", "Release 2.1").report().verdict == "no_incident"


def test_timing_alone_confirms_no_entity_that_only_waits_for_another():
    system = failing_api().says("api", "timeout of 6000ms exceeded").changed("api", "Release 2.1", "-v: 1\n+v: 2")
    assert answer(system.report()) == ("suspected", "api")
