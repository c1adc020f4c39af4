"""`ops-rca capture`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ops_rca.cli.output import PlainFormat, PlainFormatOption, emit_json, progress_printer, write
from ops_rca.cli.source_options import Sources, source_options
from ops_rca.model.audience import addressing
from ops_rca.render.safe import plain

if TYPE_CHECKING:
    from ops_rca.api.capture import Capture
    from ops_rca.model.report import Report


def register(app: typer.Typer) -> None:
    app.command()(capture)


@source_options(without=("bundle",))
def capture(
    sources: Sources,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder for the bundle.")],
    text: Annotated[str | None, typer.Argument(metavar="TEXT", help="The question, as for diagnose.")] = None,
    max_mb: Annotated[float, typer.Option(min=0.001, max=10_000, metavar="N", help="The bundle's size limit.")] = 20,
    format: PlainFormatOption = PlainFormat.text,
) -> None:
    """Save a live incident as a redacted regression test.

    Exits with 1 if the bundle does not give the live verdict; it is kept all the same.
    """
    from ops_rca.api import capture as api
    from ops_rca.evaluation.expect import FILE_NAME

    result = api.capture(out, text, max_megabytes=max_mb, progress=progress_printer(), **sources)
    (out / FILE_NAME).write_text(_expectation(result.report), encoding="utf-8")
    if format == "json":
        emit_json(result)
    else:
        with addressing(result.report.language):
            write("\n".join(map(plain, _summary(result, out / FILE_NAME))))
    if not result.matches:
        raise typer.Exit(1)


def _expectation(report: "Report") -> str:
    from ops_rca.evaluation.expect import Cause, Expectation, unfilled

    blamed = report.root_causes or (report.candidates[:1] if report.verdict == "suspected" else [])
    causes = [Cause(entity=[one.entity], mechanism=[one.mechanism] if one.mechanism else []) for one in blamed]
    return unfilled(Expectation(verdict=[report.verdict], causes=causes) if causes else None)


def _summary(result: "Capture", expectation: Path) -> list[str]:
    from ops_rca.report.wording import say

    lines = [
        say("cli.saved", count=len(result.entities), folder=result.folder, size=result.size_bytes / 1e3),
        say("cli.same_answer" if result.matches else "cli.other_answer", live=result.live, offline=result.offline),
    ]
    if result.left_out:
        names = ", ".join(result.left_out[:8]) + (", ..." if len(result.left_out) > 8 else "")
        lines.append(say("cli.left_out", names=names))
    return [*lines, say("cli.report", folder=shlex.quote(str(result.folder))), say("cli.fill_in", file=expectation)]
