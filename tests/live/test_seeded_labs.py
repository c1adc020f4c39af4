"""One seed of each seeded lab, from its real programs to the marked report."""

import json

import pytest

from ops_rca.evaluation.seeded_lab import diagnosed, totals
from ops_rca_scenarios.labs import carrier, cluster
from tests.support import servers


def seed_of(lab, fault):
    return next(seed for seed in range(100) if fault in lab.fault_of(seed))


@pytest.mark.parametrize(
    ("lab", "fault", "options"),
    [(carrier, "prefix_filter", {"seconds": 50}), (cluster, "quota", {})],
    ids=["carrier", "cluster"],
)
def test_a_real_fault_is_found_and_a_wrong_label_would_be_seen(tmp_path, lab, fault, options):
    with servers.installed():
        lab.record([seed_of(lab, fault)], tmp_path, say=print, **options)
    summary, passed = totals(list(diagnosed(tmp_path)), aim=1)
    assert passed and "Confirmed rightly             1 of 1" in summary

    path = tmp_path / "truth.json"
    truths = json.loads(path.read_text())
    path.write_text(json.dumps({name: one | {"root_cause_entities": ["nobody"]} for name, one in truths.items()}))
    results = list(diagnosed(tmp_path))
    assert str(results[0]).startswith("WRONG") and not totals(results, aim=0)[1]
