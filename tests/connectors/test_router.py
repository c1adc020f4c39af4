import subprocess
import sys
import threading

import pytest

from ops_rca_connectors.errors import InputError
from ops_rca_connectors.merging import merge
from ops_rca_connectors.query import Inventory, LogCount, LogPattern, Neighbours, Series, ToolCall, Window
from ops_rca_connectors.reading import Edge, Gap, Reading
from ops_rca_connectors.router import Router
from tests.support.toy import WINDOW, Source, pause

INVENTORY = Inventory(window=WINDOW, of="metrics")
SERIES = [Series(window=WINDOW, entities=(f"e{n}",)) for n in range(12)]


def raising(error):
    def before(query):
        raise error

    return before


@pytest.fixture
def stall():
    released = threading.Event()
    yield lambda query: released.wait()
    released.set()


def test_answers_are_merged_in_the_order_of_the_connectors():
    slow, quick = Source("a", levels={"x": 1}, before=pause(0.05)), Source("b", levels={"y": 1})
    logs = Source("c", kind="logs")
    reading = Router([slow, quick, logs]).read(INVENTORY)
    assert (reading.entities, reading.source, reading.status) == (("x", "y"), "a, b", "complete")
    assert not logs.asked


def test_counts_add_up_and_a_failed_source_leaves_them_incomplete():
    query = LogCount(window=WINDOW, patterns=(LogPattern(entity="web"),), step=300)
    sources = [Source("a", "logs"), Source("b", "logs"), Source("c", "logs", before=raising(OSError("refused")))]
    reading = Router(sources).read(query)
    assert reading.counts[0].counts.tolist() == [2, 2]
    assert [(gap.source, gap.status, gap.reason) for gap in reading.gaps] == [("c", "failed", "OSError: refused")]
    assert reading.status == "partial" and not reading.is_complete("web")


def test_no_connector_of_the_kind_is_blind():
    reading = Router([Source(kind="logs")]).read(INVENTORY)
    assert (reading.status, reading.gaps[0].source) == ("blind", "none")


def test_bad_input_propagates():
    with pytest.raises(InputError, match="line 3"):
        Router([Source(before=raising(InputError("line 3")))]).read(INVENTORY)


def test_an_answer_that_is_no_reading_is_a_failure():
    source = Source()
    source.read = lambda query: None
    assert "not a Reading" in Router([source]).read(INVENTORY).gaps[0].reason


def test_a_tool_answers_only_its_own_calls():
    tool, logs = Source("ping", "logs"), Source("logs", "logs")
    router = Router([tool, logs], tools=["ping"])
    assert router.read(ToolCall(window=WINDOW, tool="ping", of="logs")).source == "ping"
    assert router.read(Inventory(window=WINDOW, of="logs")).source == "logs"


def test_concurrency_is_used_and_bounded():
    together, running, peak = threading.Barrier(3, timeout=10), set(), []

    def before(query):
        running.add(query)
        together.wait()
        peak.append(len(running))
        running.remove(query)

    readings = Router([Source(before=before)], concurrency=3).read_all(SERIES)
    assert [reading.query for reading in readings if reading.status == "complete"] == SERIES
    assert max(peak) == 3


def test_a_stalled_source_gets_one_trial_a_batch(stall):
    source = Source("prometheus", before=stall)
    router = Router([source], source_seconds=0.5, concurrency=2)
    gaps = {(gap.source, gap.reason) for reading in router.read_all(SERIES) for gap in reading.gaps}
    assert gaps == {("prometheus", "did not answer within 0.5 s")}
    asked = len(source.asked)
    assert asked <= 3
    assert {reading.status for reading in router.read_all(SERIES[:3])} == {"failed"}
    assert len(source.asked) <= asked + 1


def test_a_source_that_was_slow_to_fail_is_used_again_once_it_answers():
    def down(query):
        pause(0.35)(query)
        raise OSError("timed out")

    source = Source(before=down)
    router = Router([source], source_seconds=3, concurrency=1)
    assert {reading.status for reading in router.read_all(SERIES)} == {"failed"}
    assert len(source.asked) == 2
    source.before = None
    assert {reading.status for reading in router.read_all(SERIES)} == {"complete"}


def test_the_deadline_cuts_a_live_source_but_never_a_local_one(stall):
    live, local = Source("live", before=stall), Source("file", levels={"x": 1}, before=pause(0.3), local=True)
    reading = Router([live, local], seconds=0.1).read(INVENTORY)
    assert reading.entities == ("x",)
    assert [(gap.source, "time budget" in gap.reason) for gap in reading.gaps] == [("live", True)]


def test_time_spent_on_local_files_is_not_taken_from_live_sources():
    router = Router([Source(before=pause(0.6), local=True), Source("live", "logs")], seconds=0.5)
    router.read(INVENTORY)
    assert router.read(Inventory(window=WINDOW, of="logs")).status == "complete"


def test_a_stalled_connector_does_not_keep_the_process_alive():
    script = (
        "from connectors.router import Router; from connectors import Inventory; from tests.support.toy import *\n"
        "print(Router([Source(before=pause(600))], seconds=0.1).read(Inventory(window=WINDOW, of='metrics')).status)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], timeout=60, text=True) == "failed\n"


def answer(source, *gaps, status=None, query=SERIES[0], **data):
    return Reading(query=query, source=source, status=status or ("partial" if gaps else "complete"), gaps=gaps, **data)


def test_an_entity_that_only_one_source_holds_is_not_blind_but_a_hole_stays():
    unheard = Gap(status="blind", reason="no such entity", source="a", entity="e0")
    hole = unheard.model_copy(update={"window": Window(start=WINDOW.start, end=WINDOW.start + 60)})
    assert merge([answer("a", unheard), answer("b")]).is_complete("e0")
    assert not merge([answer("a", unheard), answer("b", unheard)]).is_complete("e0")
    assert not merge([answer("a", hole), answer("b")]).is_complete("e0")
    assert not merge([answer("a", status="truncated"), answer("b")]).is_complete("e0")


def test_a_declared_edge_replaces_its_inferred_twin():
    query, edge = Neighbours(window=WINDOW), Edge(source="web", target="db")
    guess = edge.model_copy(update={"inferred": True})
    assert merge([answer("a", query=query, edges=(guess,)), answer("b", query=query, edges=(edge,))]).edges == (edge,)
