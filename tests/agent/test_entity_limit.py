from itertools import pairwise

import pytest

from ops_rca import diagnose
from ops_rca.api import history
from ops_rca.api.claims import verify_claim
from ops_rca.api.diagnosis import prepare
from tests.support.telemetry import ONSET, Bundle

NAMES = [f"hop{letter}" for letter in "abcdef"]


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    """Each calls the next, and the last is slow."""
    bundle = Bundle(NAMES[0], edges=pairwise(NAMES))
    for name in NAMES:
        bundle.service(name, ONSET)
    bundle.log(NAMES[-1], "WARN", "slow request {n}", 2, since=ONSET)
    return bundle.write(tmp_path_factory.mktemp("chain"))


def limits_in(report):
    return [unknown for unknown in report.unknowns if "reached its limit" in unknown.summary]


def test_a_search_that_hits_the_limit_says_so_confirms_nothing_and_replays(chain, tmp_path):
    (tmp_path / "ops-rca.toml").write_text("[budget]\nentities = 3")
    report = diagnose(bundle=chain, config=tmp_path / "ops-rca.toml")
    (limit,) = limits_in(report)
    assert "3 entities" in limit.summary and "`entities` under [budget]" in limit.next_step
    assert report.verdict != "confirmed"
    assert {one.entity for one in report.evidence if one.charts} <= set(NAMES[:3])
    assert history.replay(report.run_id).differences == []


def test_a_limit_that_just_suffices_is_not_mentioned(chain, monkeypatch):
    monkeypatch.setenv("OPS_RCA_BUDGET__ENTITIES", str(len(NAMES)))
    report = diagnose(bundle=chain)
    assert (report.verdict, report.root_causes[0].entity, limits_in(report)) == ("confirmed", NAMES[-1], [])


def test_the_limit_holds_for_a_claim_too(chain, monkeypatch):
    monkeypatch.setenv("OPS_RCA_BUDGET__ENTITIES", "3")
    answer = verify_claim(f"{NAMES[1]} is slow", *prepare(bundle=chain))
    assert len(limits_in(history.stored_report(answer.run_id))) == 1
