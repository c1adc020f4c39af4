"""IOS and VRP devices, with nothing but their files and a complaint."""

import re
import shutil
from pathlib import Path

import pytest

import ops_rca

DEVICES = Path(__file__).parents[3] / "fixtures" / "devices"
COMPLAINT = "10.101.1.10 cannot reach 10.102.1.10"


def edited(tmp_path, vendor, before, line):
    folder = shutil.copytree(DEVICES / vendor, tmp_path / vendor)
    config = folder / "configs" / "pe2.conf"
    assert before in config.read_text()
    config.write_text(config.read_text().replace(before, f"{line}\n{before}"))
    return folder


def lose_the_route(folder):
    for name in ("ce1", "pe1", "pe2"):
        table = folder / "routes" / f"{name}.txt"
        text = re.sub(r"(?m)^.*10\.102\.1\.0/24.*\n( {20}.*\n)*", "", table.read_text())
        # The table's own count of its routes must still add up.
        table.write_text(re.sub(r"\d+(?= subnets)|(?<=Destinations : )\d+|(?<=Routes : )\d+", "1", text))


@pytest.mark.parametrize("vendor", ["ios", "vrp"])
def test_a_clear_way_is_said_first(vendor):
    report = ops_rca.diagnose(COMPLAINT, devices=DEVICES / vendor)
    assert (report.verdict, report.candidates) == ("unknown", [])
    assert "pass traffic from ce1 to 10.102.1.10" in report.headline


@pytest.mark.parametrize("vendor", ["ios", "vrp"])
def test_a_rule_for_one_port_counts_if_that_port_is_named(vendor):
    report = ops_rca.diagnose(f"{COMPLAINT}:445", devices=DEVICES / vendor)
    assert (report.candidates[0].entity, report.candidates[0].mechanism) == ("pe1", "acl_block")


@pytest.mark.parametrize(
    ("vendor", "before", "line", "repair"),
    [
        ("ios", " 30 permit", " 25 deny   ip any 10.101.1.0 0.0.0.255", "extended FROM-CUSTOMER ; no 25"),
        ("vrp", " rule 20 ", " rule 15 deny ip destination 10.101.1.0 0.0.0.255", "undo rule 15 ; return"),
    ],
)
def test_a_filter_on_the_way_back(tmp_path, vendor, before, line, repair):
    report = ops_rca.diagnose(COMPLAINT, devices=edited(tmp_path, vendor, before, line))
    assert (report.verdict, report.candidates[0].entity, report.since) == ("suspected", "pe2", None)
    assert repair in report.actions[1].operation
    assert "PLANTED" not in report.model_dump_json()


@pytest.mark.parametrize(
    ("vendor", "before", "line", "repair"),
    [
        (
            "ios",
            "ip prefix-list",
            "ip prefix-list CUSTOMER seq 5 deny 10.102.1.0/24",
            "no ip prefix-list CUSTOMER seq 5",
        ),
        (
            "vrp",
            "ip ip-prefix",
            "ip ip-prefix CUSTOMER index 5 deny 10.102.1.0 24",
            "undo ip ip-prefix CUSTOMER index 5",
        ),
    ],
)
def test_a_missing_route_is_followed_back_to_the_line_that_denies_it(tmp_path, vendor, before, line, repair):
    folder = edited(tmp_path, vendor, f"\n{before}", f"\n{line}")
    lose_the_route(folder)
    report = ops_rca.diagnose(COMPLAINT, devices=folder)
    assert (report.candidates[0].entity, report.candidates[0].mechanism) == ("pe2", "prefix_filter")
    assert repair in report.actions[1].operation
    assert any(line in evidence.summary for evidence in report.evidence)
