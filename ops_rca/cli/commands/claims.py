"""`ops-rca verify` and `ops-rca review`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from ops_rca.cli.output import PlainFormat, PlainFormatOption, emit_json, progress_printer, wants_color, width, write
from ops_rca.cli.source_options import Sources, with_source_options


def register(app: typer.Typer) -> None:
    app.command()(verify)
    app.command()(review)


@with_source_options
def verify(
    sources: Sources,
    claim: Annotated[str, typer.Argument(metavar="CLAIM", help='Such as "the database connection pool is full".')],
    format: PlainFormatOption = PlainFormat.text,
) -> None:
    """Check a person's or an agent's claim about the cause, in English or Chinese."""
    from ops_rca.api import claims
    from ops_rca.render.claims import render_verification

    claims.check_claim(claim)
    _answer(claims.verify_claim, claim, sources, format, render_verification)


@with_source_options
def review(
    sources: Sources,
    diff_file: Annotated[
        Path, typer.Argument(metavar="DIFF_FILE", help="A diff, or bare - and + lines. `-` reads standard input.")
    ],
    format: PlainFormatOption = PlainFormat.text,
) -> None:
    """Judge each edit of a proposed fix: does it address the cause, mask the symptom or silence an alert?"""
    from ops_rca.api import claims
    from ops_rca.claims.diffs import MAX_CHARS, read_diff
    from ops_rca.render.claims import render_review
    from ops_rca_connectors.files.text import read_text

    if str(diff_file) == "-":
        name, diff = "standard input", sys.stdin.buffer.read(MAX_CHARS * 4 + 1).decode(errors="replace")
    else:
        name, diff = str(diff_file), read_text(diff_file)
    read_diff(diff, name)  # a bad file is reported by its name, and before any source is opened
    _answer(claims.review_diff, diff, sources, format, render_review)


def _answer(judge: Callable[..., Any], subject: str, sources: Sources, format: str, render: Callable[..., str]) -> None:
    from ops_rca.api import diagnosis, running
    from ops_rca.api.sources import close_sources

    running.warm_up()
    progress = progress_printer()
    case = diagnosis.open_case(progress=progress, **sources)
    try:
        result = judge(
            subject, case.incident, case.connectors, case.settings, progress=progress, locations=case.locations
        )
    finally:
        close_sources(case.connectors)
    if format == "json":
        emit_json(result)
    else:
        write(render(result, color=wants_color(), width=width(), zone=case.settings.zone))
