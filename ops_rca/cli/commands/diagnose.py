"""`ops-rca diagnose`."""

from typing import Annotated

import typer

from ops_rca.cli.output import Format, FormatOption, emit, progress_printer
from ops_rca.cli.source_options import Sources, with_source_options, zone_of


def register(app: typer.Typer) -> None:
    app.command()(diagnose)


@with_source_options
def diagnose(
    sources: Sources,
    text: Annotated[
        str | None, typer.Argument(metavar="TEXT", help='The question: "why is order-sync slow since 14:00".')
    ] = None,
    format: FormatOption = Format.text,
) -> None:
    """Find an incident's cause, live or from files."""
    from ops_rca.api import diagnosis

    emit(diagnosis.diagnose(text, progress=progress_printer(), **sources), format, zone_of(sources))
