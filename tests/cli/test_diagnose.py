import json
import os
import subprocess
import sys
import textwrap
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from ops_rca import InputError, Report, diagnose
from ops_rca.api.diagnosis import open_case
from tests.support.command import FIRST, ONSET, as_files
from tests.support.git import Repo
from tests.support.proxies import serving

COMMAND = [sys.executable, "-c", "from ops_rca.cli import main; main()"]


def test_the_command_and_the_function_give_the_same_report(ops_rca, tiny):
    outcome = ops_rca("diagnose", "--bundle", tiny, "--format", "json")
    report = diagnose(bundle=str(tiny))
    assert report.candidates[0].entity == "db"
    assert Report.model_validate(outcome.json).candidates == report.candidates
    assert "Round 1" in outcome.err


@pytest.mark.parametrize(("format", "opening"), [("markdown", "#"), ("HTML", "<!doctype html")])
def test_documents(ops_rca, tiny, format, opening):
    assert ops_rca("diagnose", "--bundle", tiny, "--format", format).out.lower().startswith(opening)


def test_a_bundle_is_read_alone_whatever_the_settings_name(ops_rca, tiny):
    with serving(lambda _: (500, {})) as server:
        Path("ops-rca.toml").write_text(f'logs = "absent"\n[prometheus]\nurl = "{server.url}"\ntoken_env = "NOT_SET"')
        assert ops_rca("diagnose", "--bundle", tiny, "--entity", "db").code == 0
    assert not server.seen


def test_flags_override_the_bundle_and_the_text_does_not(tiny):
    incident = open_case("db is full since 10:10", bundle=tiny).incident
    assert (incident.title, incident.entity, incident.start.minute) == ("db is full since 10:10", "shop", 52)
    incident = open_case(bundle=tiny, entity="DB", start="11:51", timezone="Europe/Berlin").incident
    assert (incident.entity, incident.start) == ("db", datetime(2026, 3, 4, 10, 51, tzinfo=UTC))


def test_with_files_the_window_comes_from_their_span_and_the_report_says_so(ops_rca, tiny):
    report = ops_rca("diagnose", *as_files(tiny), "--entity", "shop", "--format", "json").json
    assert report["candidates"][0]["entity"] == "db"
    assert report["notes"][0].startswith("Window: 2026-03-04 10:45:00 UTC to 2026-03-04 11:00:00 UTC. No --start")


@pytest.mark.parametrize(
    ("text", "keywords", "entity", "start", "end"),
    [
        ("why is shop slow since 10:53", {}, "shop", "10:53", "11:00"),
        ("下单 从10点53分开始变慢", {}, "shop", "10:53", "11:00"),
        ("shop is slow since 10:53, is it db?", {"start": "10:51"}, "shop", "10:51", "11:00"),
        ("shop is slow since 99:99", {"entity": "db", "start": "10:51", "end": "10:58"}, "db", "10:51", "10:58"),
        ("everything is slow", {"start": "10:51", "end": "2026-03-04 10:55"}, None, "10:51", "10:55"),
        (None, {"start": datetime(2026, 3, 4, 10, 51)}, None, "10:51", "11:00"),
    ],
)
def test_the_text_fills_in_what_the_flags_lack(tiny, tmp_path, text, keywords, entity, start, end):
    (config := tmp_path / "a.toml").write_text(
        'timezone = "UTC"\n[identity.aliases]\nshop = ["下单"]', encoding="utf-8"
    )
    incident = open_case(text, metrics=tiny / "metrics.csv", config=config, **keywords).incident
    times = [f"{moment:%F %R}" for moment in (incident.start, incident.end)]
    assert (incident.entity, times) == (entity, [f"2026-03-04 {start}", f"2026-03-04 {end}"])


def test_live_the_window_ends_now_and_a_login_in_the_url_is_not_kept():
    with serving(lambda _: (500, {})) as server:
        case = open_case(prometheus=server.url.replace("//", "//me:hunter2@"), end="2200-01-01")
    assert abs(datetime.now(UTC) - case.incident.end) < timedelta(minutes=1)
    assert case.incident.end - case.incident.start == timedelta(minutes=15)
    assert case.locations == {"prometheus": server.url}


def test_changes_come_from_a_git_repository(tiny, tmp_path):
    repo = Repo(tmp_path / "deploy")
    repo.commit(FIRST - 30 * 86400, {"db-svc/values.yaml": "max_connections: 100\n"})
    repo.commit(ONSET - 20, {"db-svc/values.yaml": "max_connections: 5\n"}, "Shrink")
    report = diagnose(entity="shop", metrics=tiny / "metrics.csv", topology=tiny / "topology.json", changes=repo.path)
    assert [(change.entity, change.at.timestamp()) for change in report.changes] == [("db", ONSET - 20)]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "no metrics or logs to read"),
        (["--bundle", "absent"], "absent: is no bundle folder"),
        (["--bundle", "TINY", "--prometheus", "p"], "leave out either --bundle or --prometheus"),
        (["--bundle", "TINY", "--start", "soon"], '--start: cannot read "soon"'),
        (["--bundle", "TINY", "--start", "2026-03-04 11:30"], "is not before its end"),
        (["--bundle", "TINY", "--date-order", "ymd"], "--date-order: must be 'dmy' or 'mdy'"),
        (["--bundle", "TINY", "--timezone", "\x1b[2JMars"], "--timezone: "),
        (["--bundle", "TINY", "--config", "absent.toml"], "absent.toml"),
        (["--metrics", "TINY/metrics.csv", "--start", "2026-03-05 10:00"], "but the files hold 2026-03-04 10:00:00"),
        (["--metrics", "TINY/metrics.csv", "--changes", "."], "cannot be read as a git repository"),
        (["--metrics", "TINY/metrics.csv", "--changes", "x" * 5000], "--changes: is not a usable path"),
    ],
)
def test_bad_input_gets_exit_2_and_one_line(ops_rca, tiny, arguments, words):
    outcome = ops_rca("diagnose", *(part.replace("TINY", str(tiny)) for part in arguments))
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert words in outcome.err and "\x1b" not in outcome.err


def test_an_index_that_the_guard_does_not_permit_is_never_searched(ops_rca):
    with serving(lambda _: (500, {})) as server:
        Path("ops-rca.toml").write_text(f'elasticsearch = "{server.url}"\n[guard]\nindices = ["logs-*"]')
        outcome = ops_rca("diagnose", "--entity", "shop")
    assert (outcome.code, server.seen) == (2, []) and "guard.indices does not permit *" in outcome.err


def test_an_ascii_terminal_gets_the_report_and_no_live_library_is_loaded(tiny, tmp_path):
    watch = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr)); " + COMMAND[-1]
    command = [*COMMAND[:-1], watch, "diagnose", "商店 \x1b[2J慢", "--bundle", tiny]
    done = subprocess.run(command, capture_output=True, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0 and b"\x1b" not in done.stdout + done.stderr
    assert "\\u5546\\u5e97" in done.stdout.decode("ascii")
    assert not {"elasticsearch", "prometheus_api_client", "litellm"} & set(done.stderr.decode().split())


def test_a_closed_pipe_is_no_error():
    reading, writing = os.pipe()
    os.close(reading)
    script = "from ops_rca.cli.output import say, write; say('a'); write('b'); say('c'); write('d')"
    assert subprocess.run([sys.executable, "-c", script], stdout=writing, stderr=writing).returncode == 0
    os.close(writing)


@pytest.fixture
def plug_in(tmp_path, monkeypatch):
    """A package as an installer leaves it."""
    (about := tmp_path / "site/acme-1.0.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text("Metadata-Version: 2.1\nName: acme\nVersion: 1.0\n")
    factories = "tickets = acme_rca:Tickets\nwrong = builtins:len\nbroken = acme_rca:broken\n"
    (about / "entry_points.txt").write_text(f"[ops_rca.connectors]\n{factories}")
    source = """
        from ops_rca_connectors import Change, Reading

        class Tickets:
            name, kind = "tickets", "changes"

            def __init__(self, options):
                self.options = options

            def read(self, query):
                change = Change(timestamp=self.options["at"], entity="db", kind="config", summary=self.options["say"])
                return Reading(query=query, source=self.name, status="complete", changes=(change,))

        def broken(options):
            raise RuntimeError(f"cannot log in with {options['token']}")
    """
    (tmp_path / "site/acme_rca.py").write_text(textwrap.dedent(source))
    monkeypatch.syspath_prepend(tmp_path / "site")


@pytest.mark.usefixtures("plug_in")
def test_a_plug_in_is_found_by_its_entry_point_and_gets_its_settings(ops_rca, tiny, monkeypatch):
    Path("ops-rca.toml").write_text(f"[plugins.tickets]\nat = {ONSET - 20}")
    monkeypatch.setenv("OPS_RCA_PLUGINS__TICKETS__SAY", "Replace the disk")
    report = ops_rca("diagnose", *as_files(tiny), "--entity", "shop", "--format", "json").json
    assert "Replace the disk" in json.dumps(report["changes"])


@pytest.mark.usefixtures("plug_in")
@pytest.mark.parametrize(
    ("name", "words"),
    [("absent", "installed: broken, tickets, wrong"), ("wrong", "must return connectors"), ("broken", "RuntimeError")],
)
def test_a_plug_in_that_cannot_be_used_is_named(tmp_path, monkeypatch, name, words):
    monkeypatch.setenv(f"OPS_RCA_PLUGINS__{name.upper()}__TOKEN", "hunter2")
    with pytest.raises(InputError, match=f"^plugins.{name}: .*{words}") as caught:
        diagnose()
    assert "hunter2" not in str(caught.value)
