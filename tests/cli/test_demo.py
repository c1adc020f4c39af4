import json
import subprocess
import sys
from pathlib import Path

import pytest


def demo(*arguments):
    command = [Path(sys.executable).with_name("ops-rca"), "demo", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_retry_storm_rules_out_the_pool_by_limit_refusals_and_order():
    done = demo()
    assert done.stdout.startswith("Confirmed: retry storm at ")
    ruled_out = " ".join(done.stdout.partition("Ruled out")[2].split())
    for check in ("below the limit", "no new refused connections", "began before", "% of the time of"):
        assert check in ruled_out
    assert "Round 1" in done.stderr


@pytest.mark.parametrize(
    ("name", "verdict", "mechanisms"), [("mtu_black_hole", "confirmed", ["mtu_mismatch"]), ("blind", "unknown", [])]
)
def test_the_other_demos(name, verdict, mechanisms):
    report = json.loads(demo(name, "--format", "json").stdout)
    assert (report["verdict"], [cause["mechanism"] for cause in report["root_causes"]]) == (verdict, mechanisms)


def test_the_recorded_carrier_case_marks_the_hop_that_fails():
    cause = json.loads(demo("carrier", "--format", "json").stdout)["root_causes"][0]
    ends = [hop for hop in cause["path"] if hop["ending"]]
    assert [hop["entity"] for hop in ends] == [cause["entity"]]
    assert '<b>p2</b><span class="mark">fault; discarded here' in demo("carrier", "--format", "html").stdout


def test_an_unknown_scenario_is_one_message():
    done = demo("nonesuch")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
