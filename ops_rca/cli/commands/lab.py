"""`ops-rca lab`."""

import enum
import importlib.util
import signal
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from ops_rca.cli.output import emit, progress_printer, write
from ops_rca_connectors.errors import InputError


class Lab(enum.StrEnum):
    web = "web"
    carrier = "carrier"
    cluster = "cluster"
    retry_storm = "retry-storm"
    mtu_black_hole = "mtu-black-hole"


class Beside(enum.StrEnum):
    traces = "traces"
    topology = "topology"


_RECORDS = ("--out", "--from", "--record-only", "--reports")
# The labs that run alone and keep a recording, with the options that each takes.
_OPTIONS = {
    "web": (*_RECORDS, "--seconds", "--fault", "--serve", "--with"),
    "carrier": (*_RECORDS, "--seconds", "--seed", "--count"),
    "cluster": (*_RECORDS, "--seed", "--count"),
}
_PACKAGES = {
    "web": ("psycopg", "prometheus_client", "flask", "gunicorn", "redis", "opentelemetry"),
    "carrier": (),
    "cluster": (),
}
# For a seeded lab: how many seeds bring every kind of window round, and the share of culprits to be ranked first.
_SEEDED = {"carrier": (28, 0.85), "cluster": (48, 0.95)}


def register(app: typer.Typer) -> None:
    app.command()(lab)


def lab(
    names: Annotated[
        list[Lab] | None,
        typer.Argument(
            metavar="[NAME]...", help="web, carrier or cluster; or retry-storm, mtu-black-hole (the default)."
        ),
    ] = None,
    seconds: Annotated[
        int | None, typer.Option(min=20, max=3600, help="Length of a fault: 60, or 44 for web.", show_default=False)
    ] = None,
    fault: Annotated[list[str] | None, typer.Option(metavar="NAME", help="web: only this window. Repeatable.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="carrier, cluster: the first seed. Default: 0.")] = None,
    count: Annotated[int | None, typer.Option(min=1, help="carrier, cluster: how many seeds. Default: 28, 48.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the recording here.")] = None,
    kept: Annotated[Path | None, typer.Option("--from", metavar="DIR", help="Use a kept recording.")] = None,
    record_only: Annotated[bool, typer.Option("--record-only", help="Record, and diagnose nothing.")] = False,
    serve: Annotated[bool, typer.Option("--serve", help="web: print the two URLs and wait; diagnose nothing.")] = False,
    beside: Annotated[list[Beside] | None, typer.Option("--with", help="web: give this file too. Repeatable.")] = None,
    reports: Annotated[Path | None, typer.Option(metavar="DIR", help="Save each report here as JSON.")] = None,
) -> None:
    """Cause real faults in throw-away servers on this machine, and diagnose them. Exit 1 on a miss."""
    chosen = [str(name) for name in dict.fromkeys(names or (Lab.retry_storm, Lab.mtu_black_hole))]
    name = next((name for name in chosen if name in _OPTIONS), None)
    given: dict[str, object] = {
        "--seconds": seconds,
        "--fault": fault,
        "--seed": seed is not None,
        "--count": count,
        "--serve": serve,
    }
    given |= {"--out": out, "--from": kept, "--record-only": record_only, "--reports": reports, "--with": beside}
    _check(chosen, name, {option for option, value in given.items() if value})

    from ops_rca_scenarios.labs.processes import LabError

    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))  # so that the servers are stopped
    windows = list(dict.fromkeys(fault or ()))
    try:
        if reports:
            reports.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make {reports}: {error.strerror}") from None
    try:
        with tempfile.TemporaryDirectory(prefix="ops-rca-") as scratch:
            folder = kept or out or Path(scratch)
            if name is None:
                passed = _run_experiments(chosen, seconds or 60)
            elif name == Lab.web:
                if not kept:
                    _record_web(folder, windows, seconds, will_serve=not record_only)
                passed = record_only or _use_web(folder, windows, serve, reports, beside or [])
            else:
                if not kept:
                    _record_seeds(name, range(seed or 0, (seed or 0) + (count or _SEEDED[name][0])), folder, seconds)
                passed = record_only or _score_seeds(name, folder, reports)
    except LabError as error:
        raise InputError(f"The lab cannot run: {error}") from None
    if not passed:
        raise typer.Exit(1)


def _check(chosen: list[str], name: str | None, given: set[str]) -> None:
    if name and len(chosen) > 1:
        raise InputError(f"The {name} lab runs alone.")
    if not name and given - {"--seconds"}:
        raise InputError("Only --seconds applies to this lab. The other options are for web, carrier and cluster.")
    if name and (strange := sorted(given - set(_OPTIONS[name]))):
        raise InputError(f"{strange[0]} does not apply to the {name} lab.")
    if "--from" in given and (
        recording := sorted(given & {"--out", "--seconds", "--record-only", "--seed", "--count"})
    ):
        raise InputError(f"--from records nothing, so it does not go with {recording[0]}.")
    if "--record-only" in given and ("--serve" in given or "--out" not in given):
        raise InputError("--record-only needs --out, and does not go with --serve.")
    if given & {"--serve", "--record-only"} and (scoring := sorted(given & {"--reports", "--with"})):
        raise InputError(f"--serve and --record-only make no reports, so they do not go with {scoring[0]}.")
    if sys.platform != "linux":
        raise InputError("The lab needs Linux.")
    needed = _PACKAGES[name] if name else ("psycopg", "prometheus_client", "pika")
    if not all(importlib.util.find_spec(module) for module in needed):
        raise InputError("The lab needs more packages: pip install '.[lab]' in a clone of ops-rca")


def _record_seeds(name: str, seeds: range, folder: Path, seconds: int | None) -> None:
    from ops_rca_scenarios.labs import carrier, cluster

    if name == Lab.carrier:
        carrier.record(seeds, folder, seconds=seconds or 60, say=progress_printer())
    else:
        cluster.record(seeds, folder, say=progress_printer())


def _score_seeds(name: str, folder: Path, reports: Path | None) -> bool:
    from ops_rca.evaluation.seeded_lab import diagnosed, totals

    results = []
    for result in diagnosed(folder):
        results.append(result)
        write(str(result))
        if reports:
            (reports / f"{Path(result.name).name}.json").write_text(result.report.model_dump_json())
    summary, passed = totals(results, _SEEDED[name][1])
    write(f"\n{summary}")
    return passed


def _run_experiments(chosen: list[str], seconds: int) -> bool:
    from ops_rca.api.diagnosis import diagnose
    from ops_rca.config import Settings
    from ops_rca_scenarios.labs.run import outage

    results = []
    with outage(chosen, 2 * seconds, seconds, progress_printer()) as ongoing:
        for name, experiment in zip(chosen, ongoing.experiments, strict=True):
            # Default settings: the user's sources and logins have no business here.
            report = diagnose(experiment.title, config=Settings(), **ongoing.question(experiment))
            emit(report)
            results.append(
                (name, *experiment.marked(report.verdict, [(c.entity, c.mechanism) for c in report.root_causes]))
            )
    write(
        "\n" + "\n".join(f"{'found ' if is_right else 'MISSED'} {name}: {words}" for name, is_right, words in results)
    )
    return all(is_right for _, is_right, _ in results)


def _record_web(folder: Path, names: list[str], seconds: int | None, will_serve: bool) -> None:
    from ops_rca_scenarios.labs.servers import opensearch_prefix
    from ops_rca_scenarios.labs.web.recording import SECONDS, record

    if will_serve:
        opensearch_prefix()  # missing: say so now, not in half an hour
    record(folder, names, seconds or SECONDS, progress_printer())


def _use_web(folder: Path, names: list[str], serve: bool, reports: Path | None, beside: list[Beside]) -> bool:
    from ops_rca.evaluation.web_lab import Given, describe, diagnose_window, given_flags, totals
    from ops_rca_scenarios.labs.web.serving import served
    from ops_rca_scenarios.labs.web.truth import read_truth

    windows = {window.name: window for window in read_truth(folder)}
    if unknown := [name for name in names if name not in windows]:
        raise InputError(f"The recording has no window called {unknown[0]!r}. It has {', '.join(windows)}.")
    given: list[Given] = ["traces" if one == Beside.traces else "topology" for one in beside]
    given_flags(folder, given)  # missing: say so before the servers start
    progress_printer()("Starting OpenSearch and Prometheus")
    results = []
    with served(folder) as sources:
        write(f"--prometheus {sources.prometheus} --elasticsearch {sources.elasticsearch}")
        while serve:
            signal.pause()
        for name in names or windows:
            results.append(result := diagnose_window(windows[name], sources, given))
            write(describe(result))
            if reports and result.report:
                (reports / f"{Path(name).name}.json").write_text(result.report)
    summary, passed = totals(results)
    write(f"\n{summary}")
    return passed
