"""Seeded property tests: what must not change a diagnosis, and what must."""

import copy
import random
import re
from datetime import datetime

import numpy as np
import pytest

import ops_rca_scenarios as scenarios
from ops_rca.report.wording import say
from tests.support.telemetry import Bundle, diagnose_folder, iso

CASES = [
    ("retry_storm", 11),
    ("slow_dependency", 14),
    ("mtu_mismatch", 15),
    ("link_flap", 16),
]


@pytest.fixture(scope="module", params=CASES, ids=lambda case: case[0])
def solved(request, tmp_path_factory):
    name, seed = request.param
    folder = scenarios.simulate(name, seed, tmp_path_factory.mktemp(name) / "bundle")
    report = diagnose_folder(folder)
    assert [cause.mechanism for cause in report.root_causes] == [name]
    return Bundle.read(folder), report.root_causes[0], seed


@pytest.fixture
def case(solved):
    bundle, cause, seed = solved
    fresh = copy.copy(bundle)
    for kind in ("metrics", "logs", "changes", "edges"):
        setattr(fresh, kind, [dict(row) for row in getattr(bundle, kind)])
    fresh.incident = dict(bundle.incident)
    return fresh, cause, random.Random(seed)


def answer(report):
    return [(cause.entity, cause.mechanism) for cause in report.root_causes]


def test_renaming_entities(case, tmp_path):
    bundle, cause, chance = case
    old = sorted(
        {row["entity"] for row in bundle.metrics} | {edge[end] for edge in bundle.edges for end in ("from", "to")}
    )
    names = {name: "".join(chance.choices("bcdfghjkqvwxz", k=8)) for name in old}
    mention = re.compile(rf"(?<![\w-])({'|'.join(sorted(old, key=len, reverse=True))})(?![\w-])")
    for row in (*bundle.metrics, *bundle.logs, *bundle.changes, *bundle.edges, bundle.incident):
        for key, value in row.items():
            if key not in ("timestamp", "value", "metric") and value:
                row[key] = mention.sub(lambda found: names[found[1]], value)
    assert answer(bundle.diagnose(tmp_path)) == [(names[cause.entity], cause.mechanism)]


def test_shifting_time_and_reordering_rows(case, tmp_path):
    bundle, cause, chance = case
    shift = chance.randrange(-(10**8), 10**8)
    for row in bundle.metrics:
        row["timestamp"] = float(row["timestamp"]) + shift
    for row in (*bundle.logs, *bundle.changes, bundle.incident):
        for key in {"timestamp", "start", "end"} & row.keys():
            row[key] = iso(datetime.fromisoformat(row[key]).timestamp() + shift)
    for rows in (bundle.metrics, bundle.logs, bundle.changes, bundle.edges):
        chance.shuffle(rows)
    report = bundle.diagnose(tmp_path)
    assert answer(report) == [(cause.entity, cause.mechanism)]
    assert report.since.timestamp() - cause.since.timestamp() == pytest.approx(shift, abs=1)


def test_adding_unrelated_noisy_services(case, tmp_path):
    bundle, cause, chance = case
    stamps = [float(row["timestamp"]) for row in bundle.metrics]
    times = np.arange(min(stamps), max(stamps), 30)
    for number in range(12):
        name, breaks = f"other-{number}", cause.since.timestamp() + chance.uniform(-300, 100)
        noise = np.random.default_rng(number).lognormal(0, 0.4, len(times))
        bundle.metric(name, "http_request_duration_p95_seconds", noise * np.where(times > breaks, 9, 0.05), times)
        bundle.log(name, "ERROR", "attempt {n} failed, retrying", 4, since=breaks, until=times[-1])
        bundle.change(name, breaks - 10, f"{name} 2.0", kind="deploy")
        bundle.edges.append({"from": name, "to": f"other-{number // 2}"})
    report = bundle.diagnose(tmp_path)
    assert (report.candidates[0].entity, report.candidates[0].mechanism) == (cause.entity, cause.mechanism)
    # Grave harm that begins with the episode may raise a doubt about the map, and nothing else.
    doubts = [[say("rule.edge", origin=cause.entity, entity=f"other-{number}")] for number in range(12)]
    assert answer(report) == [(cause.entity, cause.mechanism)] or report.unmet_rules in doubts


@pytest.mark.parametrize("kinds", [("metrics", "logs", "changes"), ("metrics", "logs")], ids=["all", "changes stay"])
def test_without_the_culprits_telemetry_nothing_is_confirmed(case, tmp_path, kinds):
    bundle, cause, _ = case
    bundle.drop(cause.entity, kinds)
    report = bundle.diagnose(tmp_path)
    assert report.verdict in ("unknown", "suspected")
    assert cause.entity in [unknown.entity for unknown in report.unknowns[:3]]
