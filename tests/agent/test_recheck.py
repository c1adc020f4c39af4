"""A fix counts as soon as it has held for a moment, however bad the rest of the window was."""

import pytest

from ops_rca.agent.incident import recheck
from ops_rca.agent.recovery import judge_recovery, parts_of
from ops_rca_connectors.files import open_bundle
from ops_rca_connectors.query import Window
from tests.support.built import FOREVER, System
from tests.support.built_faults import KEY_ERROR
from tests.support.telemetry import END, ONSET

WINDOW = Window(start=END - 900, end=END)


def rechecked(before, after, folder):
    report, sources = before.report(), {one.kind: one for one in open_bundle(after.write(folder)).connectors}
    kept = report.model_copy(update={"evidence": [one for one in report.evidence if one.id in parts_of(report)]})
    again = recheck(kept, WINDOW, lambda queries: [sources[query.source_kind].read(query) for query in queries])
    return judge_recovery(report, WINDOW, again, []).result


def throwing(until=FOREVER):
    system = System("web>api", title="requests fail").well("web", "api")
    return system.failing("web", until=until).failing("api", until=until).says("api", KEY_ERROR, until=min(until, END))


@pytest.mark.parametrize(("ago", "result"), [(120, "recovered"), (15, "still_present"), (-1, "still_present")])
def test_a_fix_counts_once_it_has_held(tmp_path, ago, result):
    assert rechecked(throwing(), throwing(END - ago), tmp_path) == result


def test_a_lull_like_those_before_it_is_no_recovery(tmp_path):
    bursts = throwing(END - 700)
    for start in (END - 600, END - 400, END - 200):
        bursts.says("api", KEY_ERROR, start, start + 100)
    assert rechecked(throwing(), bursts, tmp_path) == "cause_remains"


def test_an_earlier_fault_in_the_window_is_no_lull(tmp_path):
    def late(until=FOREVER):
        system = System("web>api", title="requests fail").well("web", "api")
        system.failing("web", at=ONSET + 240, until=until).failing("api", at=ONSET + 240, until=until)
        return system.says("api", KEY_ERROR, ONSET + 240, min(until, END))

    assert rechecked(late(), late(END - 120).says("api", KEY_ERROR, ONSET, ONSET + 60), tmp_path) == "recovered"


def test_a_series_of_failures_that_ends_with_a_restart_is_gone(tmp_path):
    fixed = throwing(END - 120)
    fixed.metrics = [row for row in fixed.metrics if row.get("status") != "500" or row["timestamp"] < END - 120]
    assert rechecked(throwing(), fixed, tmp_path) == "recovered"


def test_a_limit_that_was_raised_is_no_longer_reached(tmp_path):
    def full(until=FOREVER):
        system = System("web>api", title="requests fail").well("web", "api")
        system.failing("web", until=until).failing("api", until=until).gauge(
            "api", "process_open_fds", 20, 100, noise=0
        )
        system.says("api", "accept: too many open files", until=min(until, END))
        return system.gauge("api", "process_max_fds", 100, 1000, at=until, noise=0)

    assert rechecked(full(), full(END - 120), tmp_path) == "recovered"
