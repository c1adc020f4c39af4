"""Claims and fixes for everyday faults: the true one is supported, and the same one about a bystander never is."""

import pytest

from ops_rca.api.claims import review_diff, verify_claim
from ops_rca.config import Settings
from ops_rca.model.incident import Incident
from ops_rca_connectors.files import open_bundle
from tests.reasoning.test_everyday import FAULTS, postgres_says
from tests.support.built_faults import bad_deploy, failing_api


@pytest.fixture
def ask(tmp_path):
    def asked(check, system, *texts):
        bundle = open_bundle(system.write(tmp_path / "bundle"))
        incident = Incident(title=bundle.title, start=bundle.start, end=bundle.end, entity=bundle.entity)
        return [check(text, incident, bundle.connectors, Settings(data_dir=tmp_path)) for text in texts]

    return asked


@pytest.mark.parametrize(
    ("mechanism", "claim"),
    [
        ("process_killed", "{} crashed"),
        ("process_hung", "{} is hung"),
        ("bad_deploy", "the {} deploy broke it"),
        ("file_limit", "{} ran out of file descriptors"),
        ("disk_full", "the disk is full on {}"),
        ("connection_leak", "{} leaks connections"),
        ("slow_query", "{} is missing an index"),
        ("third_party_slow", "{} is slow"),
    ],
)
def test_only_the_true_claim_is_supported(ask, mechanism, claim):
    build, entity, _ = FAULTS[mechanism]
    true, false = ask(verify_claim, build(), claim.format(entity), claim.format("web"))
    assert true.result == "supported" and false.result != "supported"


def test_a_third_party_is_supported_with_the_word_that_it_is_not_confirmed(ask):
    [answer] = ask(verify_claim, FAULTS["third_party_slow"][0](), "it's api.payfast.example")
    assert answer.result == "supported" and "not confirmed" in answer.summary


def test_any_other_suspect_supports_nothing(ask):
    assert ask(verify_claim, failing_api(), "it's api")[0].result == "unknown"


def test_the_effect_of_a_claim_is_checked_too(ask):
    told = {
        "the api deploy caused the errors at web": "supported",
        "the api deploy took the site down": "supported",
        "the api deploy made store slow": "refuted",
        "the api deploy broke store": "refuted",
        "web is slow because of the api deploy": "refuted",
        "the api deploy caused the CPU saturation at web": "unknown",
    }
    answers = ask(verify_claim, bad_deploy(), *told)
    assert {answer.claim: answer.result for answer in answers} == told


def test_a_dropped_index_is_undone_by_creating_that_index(ask):
    system = postgres_says("duration: 1950.2 ms  statement: select * from orders")
    system.changed("db", "Tidy up", "+drop index orders_by_customer;", kind="config")
    fixes = (f"+CREATE INDEX CONCURRENTLY {name} ON orders (customer);" for name in ("orders_by_customer", "other"))
    assert [one.edits[0].result for one in ask(review_diff, system, *fixes)] == ["addresses_cause", "unknown"]
