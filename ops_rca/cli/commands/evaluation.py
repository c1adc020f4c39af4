"""`ops-rca eval` and `ops-rca simulate`."""

import enum
from pathlib import Path
from typing import Annotated

import typer

from ops_rca.cli.output import emit_json, progress_printer, write


class ResultsFormat(enum.StrEnum):
    text = "text"
    json = "json"
    junit = "junit"


def register(app: typer.Typer) -> None:
    app.command("eval")(evaluate)
    app.command()(simulate)


def evaluate(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A scenario, or a folder with scenarios under it.")],
    format: Annotated[
        ResultsFormat, typer.Option("--format", case_sensitive=False, help="How to print the grades.")
    ] = ResultsFormat.text,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An earlier run's JSON. Fail only on what got worse since.")
    ] = None,
    perturb: Annotated[
        bool, typer.Option("--perturb", help="Also run each scenario with stale, skewed, conflicting or cut telemetry.")
    ] = False,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Processes to use; one per core if unset.")
    ] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="Settings; ./ops-rca.toml if unset.")] = None,
) -> None:
    """Grade the diagnoses of scenarios against their expect.yaml. Exit 1 if one fails."""
    from ops_rca.config import load_settings
    from ops_rca.evaluation import output, runner
    from ops_rca.evaluation.baseline import compare
    from ops_rca.evaluation.results import Results

    earlier = Results.load(baseline) if baseline else None
    settings, scenarios, report = load_settings(config), runner.discover(folder), progress_printer()
    results = runner.evaluate(
        scenarios, settings, perturb=perturb, jobs=jobs, progress=lambda grade: report(f"{grade.name}: {grade.outcome}")
    )
    against_baseline = earlier is not None
    if earlier is not None:
        results = compare(results, earlier)
    if format == "json":
        emit_json(results)
    elif format == "junit":
        write(output.as_junit(results, against_baseline=against_baseline), utf8=True)
    else:
        write(output.as_text(results, against_baseline=against_baseline))
    if any(output.fails(grade, against_baseline=against_baseline) for grade in results.scenarios):
        raise typer.Exit(1)


def simulate(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="Scenarios, or `all`. With none, list them.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to make each scenario's folder.")] = Path("simulated"),
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The same seed gives the same files.")] = 1,
    count: Annotated[int, typer.Option(min=1, metavar="N", help="How many seeds, from --seed on.")] = 1,
    perturb: Annotated[
        str | None, typer.Option(metavar="KIND", help="Damage the telemetry: stale, conflict, cut_cause and others.")
    ] = None,
) -> None:
    """Write simulated incidents, each a bundle with its expect.yaml."""
    if not names:
        from ops_rca.evaluation.output import table
        from ops_rca_scenarios import SCENARIOS

        write(table([(name, scenario.description) for name, scenario in SCENARIOS.items()]))
        return
    from ops_rca.evaluation.simulation import write_scenarios

    for line in write_scenarios(names, range(seed, seed + count), out, perturb):
        write(line)
