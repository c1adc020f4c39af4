import pytest

from ops_rca.api import history
from ops_rca.api.claims import verify_claim
from ops_rca.api.diagnosis import prepare
from tests.support.wordings import WORDINGS

pytestmark = pytest.mark.xdist_group("model")  # one worker, so that each scenario is diagnosed once

POOL = ["the database connection pool is full", "数据库连接池满了", "is it the pool?"]


@pytest.mark.parametrize("name", ["retry_storm", "traffic_surge", "slow_dependency"])
def test_a_full_pool_is_no_cause_where_something_else_filled_it(case, name):
    for claim in POOL:
        answer = case(name).verify(claim)
        assert (answer.result, answer.cause) == ("symptom", case(name).culprits[0])


def test_the_three_questions_are_answered(case):
    storm = case("retry_storm")
    evidence = {(e.entity, e.check["spec"]["check"], e.result) for e in storm.verify(POOL[0]).evidence}
    database, consumer = storm.entity("database"), storm.culprits[0]
    assert {
        (database, "near_limit", "fails"),
        (database, "logged", "fails"),
        (consumer, "overlaps", "holds"),
    } <= evidence


@pytest.mark.parametrize(
    "name", ["retry_storm", "pool_exhaustion", "traffic_surge", "slow_dependency", "mtu_mismatch", "acl_block"]
)
def test_of_all_mechanisms_only_the_true_one_is_supported(case, name):
    for mechanism, wordings in WORDINGS.items():
        if mechanism != "bad_deploy":
            for claim in wordings:
                assert (case(name).verify(claim).result == "supported") == (mechanism == name), claim


@pytest.mark.parametrize("name", ["healthy", "blind_spot"])
def test_without_a_confirmed_cause_nothing_is_supported_or_a_symptom(case, name):
    claims = [*POOL, "it's the database", "it's the consumer", *(text for some in WORDINGS.values() for text in some)]
    assert {case(name).verify(claim).result for claim in claims} <= {"refuted", "unknown"}


def test_what_an_unobserved_entity_may_do_is_not_refuted(case):
    for claim in ("a retry storm", "the consumer is retrying", "it's the consumer"):
        answer = case("blind_spot").verify(claim)
        assert answer.result == "unknown"
        assert case("blind_spot").entity("consumer") in [unknown.entity for unknown in answer.unknowns]


@pytest.mark.parametrize(
    ("name", "claim", "result"),
    [
        ("retry_storm", "it's the consumer", "supported"),
        ("retry_storm", "it's the database", "symptom"),
        ("retry_storm", "{subject} is slow", "symptom"),
        ("retry_storm", "it's the network", "refuted"),
        ("retry_storm", "a config change on {culprit} caused it", "supported"),
        ("retry_storm", "the deploy of {subject} caused it", "refuted"),
        ("retry_storm", "it's not the pool, it's the retries", "supported"),
        ("retry_storm", "the database pool is not full", "supported"),
        ("retry_storm", "the consumer is not retrying", "refuted"),
        ("retry_storm", "is it the pool or the retries?", "supported"),
        ("retry_storm", "the consumer is retrying and {subject} had a bad deploy", "refuted"),
        ("retry_storm", "a retry storm in payments-svc", "unknown"),
        ("retry_storm", "mercury is in retrograde", "unknown"),
        ("pool_exhaustion", "it's not the pool", "refuted"),
        ("pool_exhaustion", "the consumer's retries filled the pool", "symptom"),
        ("pool_exhaustion", "{subject} is late. The database pool is full.", "supported"),
        ("pool_exhaustion", "{culprit} leaks connections", "refuted"),
        ("slow_dependency", "{culprit} is slow", "supported"),
        ("mtu_mismatch", "it's the network", "supported"),
        ("mtu_mismatch", "the flapping interface is the cause", "refuted"),
        ("healthy", "{subject} is slow", "refuted"),
    ],
)
def test_claims(case, name, claim, result):
    incident = case(name)
    culprit = incident.report.root_causes[0].entity if incident.report.root_causes else None
    assert incident.verify(claim.format(culprit=culprit, subject=incident.report.incident.entity)).result == result


def test_the_right_fault_on_the_wrong_device_or_port_is_not_supported(case):
    network = case("mtu_mismatch")
    cause = network.report.root_causes[0]
    innocent = next(hop.entity for hop in cause.path[1:] if hop.entity not in network.culprits)
    assert network.verify(f"wrong MTU on {cause.entity}").result == "supported"
    assert network.verify(f"wrong MTU on {innocent}").result != "supported"
    assert network.verify(f"wrong MTU on {cause.entity} eth99").result != "supported"


def test_an_entity_that_only_the_claim_names_is_read_and_the_run_replays(crowd):
    seen = crowd.assessment.case.seen
    bystander = min(filter(seen.is_unread, seen.listed))
    answer = verify_claim(f"{bystander} is slow; password=hunter2xyz", *prepare(bundle=crowd.bundle))
    assert answer.result == "refuted"
    assert (answer.evidence[0].entity, answer.evidence[0].result) == (bystander, "fails")
    assert "hunter2xyz" not in answer.model_dump_json()
    assert history.replay(answer.run_id).differences == []
