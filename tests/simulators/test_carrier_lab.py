"""What the carrier lab's seeds decide, and how it checks labels. Nothing here needs root."""

from collections.abc import Callable
from pathlib import Path

import pytest

from ops_rca_scenarios.labs.carrier import fault_of, labels, layout, record
from ops_rca_scenarios.labs.carrier.faults import KINDS
from ops_rca_scenarios.labs.carrier.plan import HEALTHY, Plan, plan_of
from ops_rca_scenarios.labs.carrier.probes import Probe
from ops_rca_scenarios.labs.carrier.steps import Cut, Edit, Flap
from ops_rca_scenarios.labs.carrier.window import Window
from ops_rca_scenarios.labs.processes import LabError

PLANS = [plan_of(seed) for seed in range(400)]


def first(kind: str) -> Plan:
    return next(plan for plan in PLANS if plan.kind == kind)


def window(plan: Plan, fails: Callable[[int], bool]) -> Window:
    probes = [Probe(at, plan.complainer, plan.other, "icmp", not fails(at), 0.001) for at in range(160)]
    return Window(begin=0, onset=100, start=130, end=160, probes=probes)


def test_a_seed_always_gives_the_same_plan() -> None:
    assert [plan_of(seed) for seed in range(30)] == PLANS[:30]


def test_any_28_seeds_in_a_row_hold_every_kind_and_four_healthy_windows() -> None:
    for begin in range(220):
        kinds = [fault_of(seed).removeprefix("carrier/") for seed in range(begin, begin + 28)]
        assert set(kinds) == {*KINDS, *HEALTHY}
        assert sum(kind in HEALTHY for kind in kinds) == 4


def test_every_variant_gets_its_turn() -> None:
    wanted = {(kind, variant) for kind, (_, variants) in KINDS.items() for variant in variants}
    assert {(plan.kind, plan.variant) for plan in PLANS[:100] if plan.fault} == wanted


def test_most_faults_leave_no_change_record() -> None:
    faults = [plan for plan in PLANS if plan.fault]
    assert 0.2 < sum(bool(plan.guilty_change) for plan in faults) / len(faults) < 0.5


def test_records_are_edits_on_routers_that_we_see_and_can_be_told_apart() -> None:
    for plan in PLANS:
        recorded = [event for event in plan.events if event.summary]
        assert all(isinstance(event.step, Edit) and event.step.router != plan.hidden for event in recorded)
        assert len({str(event.summary)[:40] for event in recorded}) == len(recorded)


def test_titles_name_no_router() -> None:
    assert not any(router in plan.title for plan in PLANS for router in layout.ROUTERS)


def test_a_cable_fault_blames_both_ends() -> None:
    for plan in PLANS:
        if plan.fault and isinstance(plan.fault.step, Cut | Flap):
            assert plan.fault.culprits == plan.fault.step.link.devices


def test_two_paths_cost_the_same_and_none_crosses_an_idle_link() -> None:
    assert len(layout.paths(layout.SHOP, layout.LEDGER)) == 2
    paths = [path for source in layout.SITES for target in layout.SITES for path in layout.paths(source, target)]
    assert not any(set(link.devices) <= set(path) for link in layout.IDLE for path in paths)


@pytest.mark.parametrize(
    ("kind", "failing", "kept"),
    [
        ("null_route", range(100, 160), True),
        ("null_route", range(100, 120), False),
        ("null_route", range(50, 160), False),
        ("healthy", range(0), True),
        ("healthy", range(102, 103), False),
        ("healthy_rerouted", range(100, 105), True),
        ("healthy_rerouted", range(100, 135), False),
    ],
)
def test_the_probes_must_agree_with_the_label(kind: str, failing: range, kept: bool) -> None:
    plan = first(kind)
    assert (labels.objection(plan, window(plan, failing.__contains__)) is None) == kept


def test_a_window_that_would_end_before_the_complaint_is_refused(tmp_path: Path) -> None:
    with pytest.raises(LabError, match="at least 50 seconds"):
        record([1], tmp_path, seconds=30, say=print)
