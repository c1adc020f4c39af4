"""`ops-rca trace` and `ops-rca trace-train`."""

import enum
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from ops_rca.cli.output import Format, FormatOption, emit, progress_printer, write
from ops_rca.cli.source_options import LanguageOption
from ops_rca_connectors.errors import InputError


class Method(enum.StrEnum):
    best = "best"
    policy_gradient = "policy-gradient"
    supervised = "supervised"


def register(app: typer.Typer) -> None:
    app.command()(trace)
    app.command("trace-train")(trace_train)


def trace(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="Chat messages, OTLP JSON, a LangSmith or Langfuse export, or a journal."),
    ],
    select: Annotated[str | None, typer.Option(metavar="ID", help="Which run, if the file holds several.")] = None,
    weights: Annotated[Path | None, typer.Option(metavar="FILE", help="Weights from trace-train.")] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="A litellm model that may propose a step.")] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="The settings file.")] = None,
    format: FormatOption = Format.text,
    language: LanguageOption = None,
) -> None:
    """Find the step where a failed AI-agent run went wrong."""
    from ops_rca.api import traces
    from ops_rca.config import load_settings

    settings = load_settings(config, language=language)
    progress = progress_printer() if model else None
    emit(traces.trace(file, select=select, weights=weights, model=model, config=settings, progress=progress), format)


def trace_train(
    output: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the weights.")],
    folders: Annotated[
        list[Path] | None, typer.Argument(metavar="[DIR]...", help="Folders of runs, each with a truth.json.")
    ] = None,
    generated: Annotated[int, typer.Option(metavar="N", min=0, help="How many generated failures to add.")] = 180,
    method: Annotated[Method, typer.Option(help="`best` cross-validates both and keeps the better.")] = Method.best,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="For the generated runs, folds and sampling.")] = 0,
) -> None:
    """Fit the ranker of `trace` to your labelled runs and to generated failures."""
    from ops_rca.api.traces import scripted_example, train_ranker
    from ops_rca_scenarios.agents.failures import failures
    from ops_rca_scenarios.agents.workflows import TRAINING

    if output.is_dir() or not output.parent.is_dir():
        raise InputError(f"cannot write {output}: name a file in a folder that exists")
    made = (
        scripted_example(f.messages, f.step, f.path, str(f.team.seed))
        for f in islice(failures(TRAINING, seed), generated)
    )
    ranker = train_ranker(folders or [], made, method=method, seed=seed)
    try:
        output.write_text(ranker.model_dump_json(indent=1) + "\n", encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot write {output}: {error.strerror}") from error
    for name, score in ranker.provenance["cross_validation"].items():
        write(f"{name}: right step in {score['step_right']:.0%} of held-out runs, mean reward {score['reward']:.3f}")
    write(f"Wrote the {ranker.provenance['method']} weights. Use them with: ops-rca trace FILE --weights {output}")
