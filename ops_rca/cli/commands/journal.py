"""The commands that work on recorded runs."""

import getpass
import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ops_rca.cli.output import (
    Format,
    FormatOption,
    PlainFormat,
    PlainFormatOption,
    emit,
    emit_json,
    progress_printer,
    say,
    write,
)
from ops_rca.cli.source_options import LanguageOption, Sources, ZoneOption, source_options, zone_of
from ops_rca.model.audience import addressing
from ops_rca.render.safe import plain
from ops_rca_connectors.errors import InputError

if TYPE_CHECKING:
    from ops_rca.config import Settings

RunArgument = Annotated[
    str, typer.Argument(metavar="RUN", help="A run's id, the start or end of it, `last`, or its journal's folder.")
]
ConfigOption = Annotated[Path | None, typer.Option("--config", metavar="FILE", help="The settings file.")]


def register(app: typer.Typer) -> None:
    for command in (history, explain, replay, recheck, postmortem, feedback, approve, deny):
        app.command()(command)


def history(
    entity: Annotated[str | None, typer.Option(metavar="NAME", help="Its symptom or cause; a glob will do.")] = None,
    mechanism: Annotated[str | None, typer.Option(metavar="NAME", help="Such as retry_storm.")] = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many runs to list.")] = 20,
    format: PlainFormatOption = PlainFormat.text,
    config: ConfigOption = None,
    language: LanguageOption = None,
    timezone: ZoneOption = None,
) -> None:
    """List earlier runs, newest first."""
    from ops_rca.api import history as api
    from ops_rca.render.runs import render_history
    from ops_rca.report import wording

    settings = _settings(config, language, timezone)
    entries = api.history(settings, entity=entity, mechanism=mechanism)
    if format == "json":
        write(
            json.dumps(
                {"schema_version": 1, "runs": [one.model_dump(mode="json") for one in entries[:limit]]}, indent=2
            )
        )
    elif entries:
        with addressing(settings.language):
            write(render_history(entries[:limit], settings.zone))
    else:
        with addressing(settings.language):
            write(wording.say("cli.no_match" if entity or mechanism else "cli.no_runs", folder=settings.data_dir))
    if len(entries) > limit:
        with addressing(settings.language):
            say(wording.say("cli.more_runs", count=len(entries) - limit))


def explain(
    run: RunArgument,
    why_not: Annotated[
        str | None, typer.Option(metavar="NAME", help="An entity or mechanism that you suspect.")
    ] = None,
    query: Annotated[int | None, typer.Option(metavar="N", help="Show this query in full.")] = None,
    config: ConfigOption = None,
    language: LanguageOption = None,
    timezone: ZoneOption = None,
) -> None:
    """Say why a run asked each query, why it stopped, and why not some other cause."""
    from ops_rca.api import history as api

    write(api.explain(_named(run), _settings(config, language, timezone), why_not=why_not, query=query))


def replay(
    run: RunArgument,
    format: FormatOption = Format.text,
    config: ConfigOption = None,
    language: LanguageOption = None,
    timezone: ZoneOption = None,
) -> None:
    """Make a run's report again from its journal, with no source and no model."""
    from ops_rca.api import history as api
    from ops_rca.report import wording

    settings = _settings(config, language, timezone)
    result = api.replay(_named(run), settings)
    emit(result.report, format, settings.zone)
    with addressing(settings.language if language else result.report.language):
        if result.older_engine:
            say(wording.say("cli.older_engine"))
        elif not result.differences:
            say(wording.say("cli.replay_matches"))
        else:
            say(
                wording.say("cli.replay_differs", verdict=result.recorded_verdict, fields=", ".join(result.differences))
            )
            if result.unanswered:
                say(wording.say("cli.unanswered", count=result.unanswered))


@source_options(without=("entity", "model"))
def recheck(sources: Sources, run: RunArgument, format: PlainFormatOption = PlainFormat.text) -> None:
    """Measure a run's evidence again, by default over the last 15 minutes, to see whether the fix worked."""
    from ops_rca.api import recheck as api
    from ops_rca.render.runs import render_recheck

    result = api.recheck(_named(run), **sources)
    if format == "json":
        emit_json(result)
    else:
        write(render_recheck(result, zone_of(sources)))


def postmortem(
    run: RunArgument, config: ConfigOption = None, language: LanguageOption = None, timezone: ZoneOption = None
) -> None:
    """Draft a postmortem of a run, in Markdown."""
    from ops_rca.api import history as api

    write(api.postmortem(_named(run), _settings(config, language, timezone)), utf8=True)


def feedback(
    run: RunArgument,
    entity: Annotated[str | None, typer.Option(metavar="NAME", help="The entity that was really at fault.")] = None,
    mechanism: Annotated[str | None, typer.Option(metavar="NAME", help="How it failed, such as retry_storm.")] = None,
    no_incident: Annotated[bool, typer.Option("--no-incident", help="Nothing was wrong.")] = False,
    note: Annotated[str, typer.Option(metavar="TEXT", help="What the next reader should know.")] = "",
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to write the scenario.")] = None,
    config: ConfigOption = None,
    language: LanguageOption = None,
) -> None:
    """Record a run's true cause, and keep its data as a regression scenario."""
    from ops_rca.api import feedback as api
    from ops_rca.report import wording

    if no_incident == (entity is not None) or (no_incident and mechanism):
        raise InputError("say what happened: either --entity NAME, with --mechanism if you know it, or --no-incident")
    settings = _settings(config, language)
    with addressing(settings.language):
        result = api.feedback(_named(run), settings, entity=entity, mechanism=mechanism, note=note, folder=out)
        lines = [
            wording.say("cli.agrees" if result.agrees else "cli.disagrees"),
            *result.notes,
            wording.say("cli.scenario", folder=shlex.quote(result.feedback.scenario or "")),
        ]
    write("\n".join(map(plain, lines)))


def approve(
    run: RunArgument,
    format: FormatOption = Format.text,
    config: ConfigOption = None,
    language: LanguageOption = None,
    timezone: ZoneOption = None,
) -> None:
    """Allow the high-risk calls that a run waits for, and finish it."""
    _answer(run, True, format, config, language, timezone)


def deny(
    run: RunArgument,
    format: FormatOption = Format.text,
    config: ConfigOption = None,
    language: LanguageOption = None,
    timezone: ZoneOption = None,
) -> None:
    """Refuse the high-risk calls that a run waits for, and finish it."""
    _answer(run, False, format, config, language, timezone)


def _answer(
    run: str, approved: bool, format: Format, config: Path | None, language: str | None, timezone: str | None
) -> None:
    from ops_rca.api import approvals
    from ops_rca.api.recorded_runs import open_run, settings_of

    journal = open_run(_named(run), _settings(config))
    settings = _settings(config or settings_of(journal), language, timezone)
    emit(
        approvals.resume(journal.folder, approved, _user(), settings, progress=progress_printer()),
        format,
        settings.zone,
    )


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user often has no name
        return "the operator"


def _named(run: str) -> str | Path:
    return run if Path(run).name == run else Path(run)


def _settings(config: "Path | Settings | None", language: str | None = None, timezone: str | None = None) -> "Settings":
    from ops_rca.config import load_settings

    return load_settings(config, language=language, timezone=timezone)
