"""Settings, roles and mechanisms as users wrote them for the first release keep their meaning."""

import json
import shutil
from pathlib import Path

import pytest

from ops_rca import diagnose
from ops_rca.config import load_settings
from ops_rca.knowledge.catalogue import load_mechanisms
from ops_rca.knowledge.files import HERE, load_shipped
from ops_rca.knowledge.roles import RoleFile, Roles
from tests.support.released import RELEASED
from tests.support.telemetry import ONSET, START, counter, curve, slow_backend

FILES = Path(__file__).parents[2] / "fixtures" / "user_files" / "v1"
LIMITED = ("connections", "pool", "memory", "disk", "cpu", "link_traffic")


def diagnosed(bundle, tmp_path, files=FILES):
    return diagnose(bundle=bundle.write(tmp_path / "bundle"), config=files / "ops-rca.toml")


def drifting(offset=-40.0):
    bundle = slow_backend()
    bundle.metric("store", "node_timex_offset_seconds", curve(0.001, offset, ONSET - 15))
    return bundle


def named(report):
    return [(cause.entity, cause.mechanism) for cause in report.root_causes]


def test_the_settings_load_and_new_ones_have_their_defaults():
    settings = load_settings(FILES / "ops-rca.toml")
    assert (settings.budget.queries, settings.budget.rounds, settings.guard.max_entities) == (300, 20, 500)
    assert settings.budget.entities == 120


@pytest.mark.parametrize("offset", [-40.0, 40.0])
def test_a_role_and_a_mechanism_name_the_fault_and_give_the_remedy(tmp_path, offset):
    report = diagnosed(drifting(offset), tmp_path)
    assert (report.verdict, named(report)) == ("confirmed", [("store", "clock_drift")])
    assert report.headline.startswith("clock drift at store")
    remedy = ("restart", "Restart time synchronisation on store", "its offset stays under a second")
    assert remedy in [(action.kind, action.operation, action.verify) for action in report.actions]


def test_a_move_below_the_floor_is_noise(tmp_path):
    assert named(diagnosed(drifting(0.04), tmp_path)) == [("store", "slow_dependency")]


def test_a_refuted_mechanism_leaves_its_origin_open(tmp_path):
    bundle = drifting()
    bundle.metric("store", "http_requests_total", counter(0, 5, ONSET - 150), status="500")
    report = diagnosed(bundle, tmp_path)
    leader = report.candidates[0]
    assert (leader.entity, leader.mechanism) == ("store", "slow_dependency") and leader.status != "refuted"


@pytest.mark.parametrize(("priority", "mechanism"), [(11, "rival"), (9, "clock_drift")])
def test_of_two_mechanisms_that_hold_the_higher_priority_names_the_fault(tmp_path, priority, mechanism):
    files = shutil.copytree(FILES, tmp_path / "files")
    text = (files / "mechanisms" / "clock_drift.yaml").read_text().replace("name: clock_drift", "name: rival")
    (files / "mechanisms" / "rival.yaml").write_text(text.replace("priority: 10", f"priority: {priority}"))
    assert named(diagnosed(drifting(), tmp_path, files)) == [("store", mechanism)]


def test_a_change_of_a_setting_under_fixes_is_tied_however_old_it_is(tmp_path):
    bundle = drifting()
    bundle.change("store", START + 60, "move to the new rack", "-ntp_server: a\n+ntp_server: b")
    assert [change.tied for change in diagnosed(bundle, tmp_path).changes] == [True]


def test_one_line_of_a_rare_role_is_enough(tmp_path):
    bundle = slow_backend()
    bundle.log("store", "INFO", "node was fenced", 10_000, since=ONSET - 5)
    assert any("node was fenced" in one.summary for one in diagnosed(bundle, tmp_path).evidence)


def test_a_role_is_held_against_the_role_that_limits_it(tmp_path):
    files = shutil.copytree(FILES, tmp_path / "files")
    (files / "mechanisms" / "seats.yaml").write_text(
        "{name: no_seats, title: no seats, priority: 10, signs: [pool], requires: [{check: near_limit, role: pool}],"
        " refuted_by: [{check: shifted, role: traffic, direction: up}]}"
    )
    for limit, mechanism in ((50, "no_seats"), (500, "slow_dependency")):
        bundle = slow_backend()
        bundle.metric("store", "seats_used", curve(10, 49, ONSET - 15, noise=0))
        bundle.metric("store", "seats_licensed", curve(limit, noise=0))
        assert named(diagnosed(bundle, tmp_path, files)) == [("store", mechanism)]


def test_a_role_that_replaces_a_shipped_one_keeps_what_it_does_not_mention():
    roles = Roles.load([FILES / "roles.yaml"])
    assert (roles["latency"].title, roles["latency"].nature("up")) == ("response time", "delay")


def test_only_a_users_file_makes_a_proxy_of_a_name():
    assert Roles.load([FILES / "roles.yaml"]).is_proxy("doorman") and not Roles().is_proxy("api-proxy")


def test_every_released_mechanism_keeps_its_name():
    assert set(RELEASED["mechanisms"]) <= {mechanism.name for mechanism in load_mechanisms(Roles())}


def test_every_released_role_of_a_change_is_still_given():
    shipped = load_shipped(HERE / "wording.yaml", RoleFile)
    assert set(RELEASED["change_roles"]) <= {rule.role for rule in shipped.changes}


def test_a_mechanism_may_name_any_released_role_in_any_check(tmp_path):
    files = shutil.copytree(FILES, tmp_path / "files")
    for role in RELEASED["roles"]:
        checks = [{"check": check, "role": role} for check in ("shifted", "logged", "absent")]
        checks += [{"check": "near_limit", "role": role}] if role in LIMITED else []
        checks += [{"check": "repeats", "role": role, "times": 2}, {"check": "differs_across_link", "role": role}]
        checks += [{"check": "overlaps", "first": {"role": role}}]
        checks += [{"check": "precedes", "first": {"role": role}, "then": {"role": "latency"}}]
        mechanism = {"name": f"of_{role}", "title": role, "priority": 9, "signs": ["latency", role], "requires": checks}
        mechanism["refuted_by"] = [{"check": "shifted", "role": "traffic", "direction": "up"}]
        (files / "mechanisms" / f"of_{role}.yaml").write_text(json.dumps(mechanism))
    assert len(load_mechanisms(Roles.load([files / "roles.yaml"]), [files / "mechanisms"])) > len(RELEASED["roles"])
    assert named(diagnosed(drifting(), tmp_path, files)) == [("store", "clock_drift")]


def test_a_rule_may_give_any_released_role(tmp_path):
    for role in RELEASED["roles"]:
        rules = [{"match": "^mine$", "role": role}]
        (tmp_path / "roles.yaml").write_text(json.dumps({"version": 1, "series": rules, "logs": rules}))
        roles = Roles.load([tmp_path / "roles.yaml"])
        assert (roles.rule_for("mine", {}).role, roles.of_log("mine", "ERROR")) == (role, role)
