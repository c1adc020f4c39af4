import os
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from ops_rca.api.diagnosis import diagnose
from ops_rca_scenarios.labs import processes
from ops_rca_scenarios.labs.monitoring import INDEX, SCRAPE_SECONDS
from ops_rca_scenarios.labs.run import LABS, outage
from tests.support import servers
from tests.support.live import first_candidate
from tests.support.pasting import Reader

pytestmark = pytest.mark.xdist_group("live")


def test_both_real_faults_are_traced_and_nothing_is_left_behind():
    url = servers.opensearch()
    try:
        with servers.installed(), outage(list(LABS), 30, 24, print, url) as ongoing:
            reports = [diagnose(one.title, **ongoing.question(one)) for one in ongoing.experiments]
            reader = Reader(SCRAPE_SECONDS, ongoing.prometheus, ongoing.elasticsearch)
            assert [fault for report in reports for fault in reader.faults_in(report)] == []
    finally:
        requests.delete(f"{url}/{INDEX}")
    assert [first_candidate(report) for report in reports] == [one.cause for one in ongoing.experiments]
    assert f"ops-rca-{os.getpid()}-" not in processes.run(processes.program("ip"), "netns", "list")
    assert not any(one.folder.exists() for one in ongoing.experiments)
    assert not any(processes.answers(f"http://127.0.0.1:{port}/metrics") for port in ports_of(ongoing))


def ports_of(ongoing):
    return [port for one in ongoing.experiments for _, port in one.targets]


def test_a_missing_program_is_one_clear_message(tmp_path):
    env = {**os.environ, "OPS_RCA_TEST_OPENSEARCH": str(tmp_path)}
    done = subprocess.run([Path(sys.executable).with_name("ops-rca"), "lab"], env=env, capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.startswith("ops-rca: The lab cannot run: OpenSearch is not in") and done.stderr.count("\n") == 1
