"""`ops-rca roles`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ops_rca.cli.output import PlainFormat, PlainFormatOption, emit_json, write
from ops_rca.render.safe import plain

if TYPE_CHECKING:
    from ops_rca.api.roles import SeriesRoles

_NAME_WIDTH = 70


def register(app: typer.Typer) -> None:
    app.command()(roles)


def roles(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A /metrics page, as Prometheus or OpenMetrics text.")],
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="The settings file.")] = None,
    format: PlainFormatOption = PlainFormat.text,
) -> None:
    """Say what each series in a file is taken to mean."""
    from ops_rca.agent.redaction import Redactor
    from ops_rca.api.roles import roles_in_file
    from ops_rca.config import load_settings
    from ops_rca.knowledge.roles import Roles

    settings = load_settings(config)
    found = roles_in_file(file, Roles.load(settings.roles_files))
    found = found.model_validate(Redactor.of(settings).data(found.model_dump()))
    if format == "json":
        emit_json(found)
    else:
        write("\n".join(map(plain, _table(found))))


def _table(found: "SeriesRoles") -> Iterator[str]:
    """One row for the series of a metric that share a role."""
    rows = Counter((one.metric, one.role, one.family, one.source) for one in found.series if one.role != "ignored")
    pad = min(max((len(row[0]) for row in rows), default=0), _NAME_WIDTH)
    yield f"{'metric':<{pad}}  series  {'role':<18}  family   from"
    for (metric, role, family, source), count in rows.items():
        yield f"{metric:<{pad}}  {count:>6}  {role:<18}  {family:<7}  {'-' if role == 'unknown' else source}"
    unknown = sum(count for row, count in rows.items() if row[1] == "unknown")
    guessed = sum(count for row, count in rows.items() if row[3] == "guess") - unknown
    ignored = len(found.series) - rows.total()
    yield ""
    yield (
        f"{len(found.series):,} series: {rows.total() - guessed - unknown:,} known, {guessed:,} guessed from their "
        f"names, {unknown:,} without a role, {ignored:,} left out as bookkeeping."
    )
    if guessed or unknown:
        yield "A role file can state the roles of your own series: see docs/metrics.md."
