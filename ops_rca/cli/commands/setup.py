"""`ops-rca init` and `ops-rca doctor`."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ops_rca.cli.output import PlainFormat, PlainFormatOption, emit_json, progress_printer, width, write
from ops_rca.cli.source_options import Sources, source_options, zone_of
from ops_rca.render.columns import wrapped
from ops_rca.render.safe import plain

if TYPE_CHECKING:
    from ops_rca.api.checkup import Checkup, EntityView, SourceView

_STATES = {"complete": "ok", "empty": "ok", "partial": "partial", "truncated": "partial", "blind": "nothing"}


def register(app: typer.Typer) -> None:
    app.command()(init)
    app.command()(doctor)


@source_options(without=("bundle", "metrics", "logs", "date_order", "year", "model", "config"))
def init(
    sources: Sources,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where to write. Default: ./ops-rca.toml.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace existing files, keeping a .bak copy.")] = False,
) -> None:
    """Probe your servers; write ops-rca.toml and a topology."""
    from ops_rca.api.initialise import initialise

    result = initialise(config, force=force, progress=progress_printer(), **sources)
    lines = [f"Wrote {' and '.join(map(str, result.files))}."]
    lines += [f"The earlier file is kept as {path}." for path in result.replaced]
    lines += [
        f"The password was not saved: export {variable} before the next command." for variable in result.variables
    ]
    lines += ["", *_sources([probe.view for probe in result.probes]), "", "Next:"]
    if len(result.files) > 1:
        lines.append(f'  Edit {result.files[1]} ("from" depends on "to"): add missing edges, check "inferred" ones.')
    flag = f" --config {shlex.quote(str(config))}" if config else ""
    lines += [
        f"  ops-rca doctor{flag}",
        f"  ops-rca diagnose{flag} --entity {shlex.quote(result.example or 'NAME')} --start '30m ago'",
    ]
    write("\n".join(map(plain, lines)))


@source_options(without=("model", "language"))
def doctor(sources: Sources, format: PlainFormatOption = PlainFormat.text) -> None:
    """Show what the sources see, and the blind spots."""
    from ops_rca.api.doctor import examine

    checkup = examine(progress=progress_printer(), **sources)
    if format == "json":
        emit_json(checkup)
    else:
        write("\n".join(map(plain, _checkup(checkup, zone_of(sources), has_focus="entity" in sources))))


def _checkup(checkup: "Checkup", zone: tzinfo, has_focus: bool) -> Iterator[str]:
    from ops_rca.report.local_times import shifted, zone_name

    yield checkup.headline
    start, end = checkup.start.astimezone(zone), checkup.end.astimezone(zone)
    window = f"{start:%Y-%m-%d %H:%M} to {end:%Y-%m-%d %H:%M} {zone_name(zone, start)}"
    yield f"Looked at {window}. Settings: {checkup.config or 'no file'}."
    yield from (shifted(note, zone, start) for note in checkup.notes)
    if checkup.blind_spots:
        yield from ("", "Blind spots")
    for number, spot in enumerate(checkup.blind_spots, 1):
        yield from _wrapped(f"{number:>3}. ", spot.summary)
        if spot.entities:
            yield from _wrapped("     Where: ", _some(spot.entities, 8))
        yield from _wrapped("     Next:  ", spot.next_step)
    yield from ("", "Sources", *_sources(checkup.sources))
    if examined := [entity for entity in checkup.entities if entity.examined]:
        yield from ("", *_entities(examined))
        if has_focus and examined[0].metrics:
            yield from ("", f"Series of {examined[0].name}", *_meanings(examined[0]))
        if has_focus and examined[0].metrics_without_role:
            yield from _wrapped(
                f"  {examined[0].name[:30]}, without a role: ", _some(examined[0].metrics_without_role, 40)
            )
        if named := [entity for entity in examined if entity.names]:
            yield from ("", *_joins(named))
    if rest := len(checkup.entities) - len(examined):
        yield f"  {rest:,} more were not examined: --entity NAME looks around one, and --format json lists all."


def _sources(sources: Sequence["SourceView"]) -> Iterator[str]:
    for source in sources:
        yield from _wrapped(
            f"  {source.kind:<9}{_STATES.get(source.status, 'FAILED'):<8}", f"{source.name}: {source.summary}"
        )
        for key, value in source.facts.items():
            yield from _wrapped(" " * 21, f"{key}: {value}")


def _entities(entities: Sequence["EntityView"]) -> Iterator[str]:
    pad = min(max(8, *(len(entity.name) for entity in entities)), 32)
    yield f"{'Entities':<{pad + 2}}  series  log lines  changes  roles"
    for entity in entities:
        series, lines = (
            f"{entity.series:,}" if entity.has_metrics else "-",
            f"{entity.log_lines:,}" if entity.has_logs else "-",
        )
        roles = [", ".join(entity.metric_roles), entity.log_roles and f"in logs: {', '.join(entity.log_roles)}"]
        if entity.metrics_without_role:
            roles.append(f"{len(entity.metrics_without_role)} unrecognised")
        lead = f"  {entity.name:<{pad}}  {series:>6}  {lines:>9}  {entity.changes:>7}  "
        yield from _wrapped(lead, "; ".join(str(part) for part in roles if part) or "-")


def _meanings(entity: "EntityView") -> Iterator[str]:
    yield f"  {'family':<9}{'role':<19}{'from':<18}metric"
    for one in sorted(entity.metrics, key=lambda one: (one.family == "none", one.family, one.metric)):
        yield f"  {one.family:<9}{one.role:<19}{one.source:<17} {one.metric}"


def _joins(entities: Sequence["EntityView"]) -> Iterator[str]:
    pad = min(max(len(entity.name) for entity in entities), 32)
    yield "Who is who"
    for entity in entities:
        by_key = defaultdict(list)
        for key, _, value in (name.partition("=") for name in entity.names):
            by_key[key].append(value)
        parts = [f"{key}={_some(values, 3)}" for key, values in by_key.items()]
        parts += [f"at {_some(entity.addresses, 3)}"] * bool(entity.addresses)
        parts += [f"uses {_some(entity.depends_on, 6)}"] * bool(entity.depends_on)
        yield from _wrapped(f"  {entity.name:<{pad}}  ", "; ".join(parts))


def _some(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def _wrapped(lead: str, text: str) -> Iterable[str]:
    return wrapped(text, lead, width())
