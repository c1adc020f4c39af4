"""For each term of the ranking, a case whose first candidate it decides."""

import pytest

from ops_rca.knowledge.weights import WEIGHTS
from tests.support.built import System, ranked
from tests.support.built_faults import KEY_ERROR
from tests.support.telemetry import ONSET, START


def two_slow_callees():
    """Either could explain web. `other` is a little slower, so it leads unless something speaks for `culprit`."""
    system = System("web>culprit", "web>other").well("web", "culprit", "other")
    return system.slow("web").slow("culprit", 2.0).slow("other", 2.1)


def harm():
    return two_slow_callees().slow("culprit", 6).gauge("other", "frobnications", 10, 30)


def cause():
    return two_slow_callees().says("culprit", KEY_ERROR).gauge("other", "frobnications", 10, 300)


def resource():
    return two_slow_callees().gauge("culprit", "cpu_usage", 0.3, 0.9)


def silence():
    system = two_slow_callees().says("other", "order {n} stored", START, level="INFO", every=3)
    return system.says("culprit", "order {n} stored", START, ONSET, level="INFO", every=3)


def demand():
    system = System("web>db", "web>other", "culprit>db").well("web", "db", "other", "culprit")
    system.slow("web").slow("db").load("db", 200).slow("other", usual=0.2)
    return system.counter("culprit", "messages_published_total", 2, 200)


def change():
    return two_slow_callees().changed("culprit", "Release 2.1")


def share():
    """`other` is many more times slower than usual, but `culprit` adds the seconds that web waits."""
    return two_slow_callees().slow("culprit", 2.5, usual=0.5).slow("other", 0.2, usual=0.001)


def explains():
    return two_slow_callees().edge("admin", "culprit").well("admin").slow("admin")


def unusual():
    return two_slow_callees().gauge("culprit", "frobnications", 10, 300)


def unrelated():
    system = System("web>culprit", "other>queue").well("web", "culprit", "other", "queue")
    system.slow("web", 0.5).slow("culprit", 0.5).slow("other", 30).gauge("other", "cpu_usage", 0.1, 4)
    return system.says("other", KEY_ERROR, every=1)


CASES = {c.__name__: c for c in (harm, cause, resource, silence, demand, change, share, explains, unusual, unrelated)}


@pytest.mark.parametrize("term", WEIGHTS)
def test_the_term_decides_a_case(term, monkeypatch):
    system = CASES[term]()
    report = system.report()
    assert ranked(report)[0] == "culprit"
    assert any(term in candidate.terms for candidate in report.candidates)
    monkeypatch.setitem(WEIGHTS, term, 0)
    assert ranked(system.report())[0] == "other"
