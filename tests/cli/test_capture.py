import gzip
from pathlib import Path

from ops_rca.api import capture
from ops_rca.evaluation.expect import Expectation
from ops_rca_connectors import Series, Window
from ops_rca_connectors.files import open_bundle
from tests.support.command import FIRST, LAST, as_files


def contents(folder):
    files = sorted(Path(folder).iterdir())
    return b"".join(gzip.decompress(f.read_bytes()) if f.suffix == ".gz" else f.read_bytes() for f in files).decode()


def test_a_capture_is_redacted_and_comes_with_an_expectation_to_fill_in(ops_rca, tiny):
    question = "shop is slow for jane.doe@example.com"
    result = ops_rca("capture", question, *as_files(tiny), "--out", "cases/one", "--format", "json").json
    assert result["matches"] and result["offline"]["blames"][0].startswith("db")
    assert "[email-" in contents("cases/one") and "jane.doe" not in contents("cases/one")
    expectation = Path("cases/one/expect.yaml")
    assert not Expectation.load(expectation).is_filled
    expectation.write_text("".join(line.removeprefix("# ") for line in expectation.open() if "uncomment" not in line))
    assert Expectation.load(expectation).causes[0].entity == ["db"]


def test_neighbours_that_the_diagnosis_did_not_read_are_asked_for_alike(tiny):
    query = Series(window=Window(start=FIRST, end=LAST), entities=("shop",), step=60)
    reading = open_bundle(tiny).connectors[0].read(query)
    assert capture._neighbour_queries(["shop", "db"], [reading]) == [query.model_copy(update={"entities": ("db",)})]


def test_the_size_limit_holds_and_a_changed_verdict_is_an_error(ops_rca, tiny):
    arguments = ["capture", *as_files(tiny), "--entity", "shop", "--format", "json", "--out"]
    limit = ops_rca(*arguments, "whole").json["size_bytes"] - 50
    fewer = ops_rca(*arguments, "fewer", "--max-mb", limit / 1e6).json
    assert (fewer["entities"], fewer["matches"]) == (["shop", "db"], True) and fewer["size_bytes"] <= limit
    query = Series(window=Window(start=FIRST, end=LAST), entities=("db", "mailer"))
    reading = open_bundle("fewer").connectors[0].read(query)
    assert reading.is_complete("db") and [gap.status for gap in reading.gaps_for("mailer")] == ["blind"]
    outcome = ops_rca(*arguments[:-3], "--out", "least", "--max-mb", (fewer["size_bytes"] - 50) / 1e6)
    assert outcome.code == 1 and "does NOT give the live answer" in outcome.out and "in the bundle: db" in outcome.out
    outcome = ops_rca(*arguments, "none", "--max-mb", 0.001)
    assert outcome.code == 2 and "raise --max-mb" in outcome.err and not Path("none").exists()


def test_nothing_is_overwritten(ops_rca, tiny):
    before = contents(tiny)
    for out, words in ((tiny, "is not empty"), (tiny / "metrics.csv", "cannot be written")):
        outcome = ops_rca("capture", *as_files(tiny), "--out", out)
        assert outcome.code == 2 and words in outcome.err
    assert contents(tiny) == before
