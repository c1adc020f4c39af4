"""What never changes the origin of a hand-built case."""

import re

import pytest

from ops_rca.agent.incident import IncidentDomain
from tests.support.built import answer, ranked, rollbacks
from tests.support.built_faults import HARMLESS, KEY_ERROR, bad_deploy, dead_store, healthy, retry_storm, slow_store
from tests.support.telemetry import ONSET, START

ORIGINS = {slow_store: "store", bad_deploy: "api", dead_store: "store", retry_storm: "worker"}
RENAMINGS = {
    "all are proxies": lambda name, origin: f"{name}-proxy",
    "the origin is a proxy": lambda name, origin: "edge-proxy" if name == origin else name,
    "the others are proxies": lambda name, origin: name if name == origin else f"{name}-proxy",
    "another alphabetical order": lambda name, origin: "".join(chr(219 - ord(letter)) for letter in name),
}

each_fault = pytest.mark.parametrize(("fault", "origin"), ORIGINS.items(), ids=[fault.__name__ for fault in ORIGINS])


def entities(system):
    return sorted({edge[end] for edge in system.edges for end in ("from", "to")})


@each_fault
@pytest.mark.parametrize("renaming", RENAMINGS)
def test_renaming_entities(fault, origin, renaming):
    system, rename = fault(), RENAMINGS[renaming]
    mention = re.compile(rf"\b({'|'.join(entities(system))})\b")
    for row in (*system.metrics, *system.logs, *system.changes, *system.edges, system.incident):
        for key in row.keys() & {"entity", "from", "to", "message"}:
            row[key] = mention.sub(lambda found: rename(found[1], origin), row[key])
    assert answer(system.report()) == ("confirmed", rename(origin, origin))


@each_fault
@pytest.mark.parametrize("at", [ONSET - 120, ONSET], ids=["earlier", "at once"])
def test_an_unrelated_noisy_entity(fault, origin, at):
    system = fault().well("mailer").slow("mailer", 20, at).failing("mailer", 0.9, at)
    system.says("mailer", KEY_ERROR, at, every=2).changed("mailer", "Release 9", at=at - 10)
    report = system.report()
    assert ranked(report)[0] == origin
    assert not any("Release 9" in operation for operation in rollbacks(report))


@each_fault
def test_a_harmless_change_at_any_other_entity(fault, origin):
    for entity in set(entities(fault())) - {origin}:
        report = fault().changed(entity, *HARMLESS, kind="config").report()
        assert answer(report) == ("confirmed", origin), entity
        assert not any(HARMLESS[0] in operation for operation in rollbacks(report))


@each_fault
def test_an_earlier_fault_that_recovered(fault, origin):
    earlier = {"at": START + 900, "until": START + 1400}
    system = fault().edge("web", "search").well("search").failing("search", 0.9, **earlier)
    system.says("search", KEY_ERROR, **earlier).changed("search", "Release 9", at=START + 890)
    system.says("web", "call to search returned 500", **earlier)
    system.counter("web", "http_requests_total", 0, 15, status="502", **earlier)
    report = system.report()
    assert answer(report) == ("confirmed", origin)
    assert report.since.timestamp() == pytest.approx(ONSET, abs=30)


@each_fault
def test_the_priorities_of_mechanisms(fault, origin):
    domain = IncidentDomain()
    domain.mechanisms = [one.model_copy(update={"priority": -one.priority}) for one in domain.mechanisms]
    assert answer(fault().report(domain=domain)) == ("confirmed", origin)


@pytest.mark.parametrize("preferred", ["cpu_saturation", "slow_dependency"])
def test_priority_only_picks_among_names_that_hold(preferred):
    system = healthy().slow("web").slow("api").slow("store").gauge("store", "cpu_usage_percent", 10, 100, noise=0)
    system.changed("store", "Right-size", "-cpu_limit: 4\n+cpu_limit: 1", at=ONSET - 2000, kind="config")
    domain = IncidentDomain()
    domain.mechanisms = [one.model_copy(update={"priority": int(one.name == preferred)}) for one in domain.mechanisms]
    report = system.report(domain=domain)
    assert report.candidates[0].mechanism == preferred
    assert answer(report) == ("confirmed", "store")
    assert "Right-size" in rollbacks(report)[0]
