"""The flags that say where the telemetry is and which incident is meant, declared once for every command."""

import functools
import inspect
from collections.abc import Callable, Collection
from datetime import tzinfo
from pathlib import Path
from typing import Annotated, Any

import typer

from ops_rca_connectors.registry import SOURCES

# Keywords for `api.diagnosis.prepare` and `diagnose`; flags that were not given are left out.
Sources = dict[str, Any]
Command = Callable[..., None]

_LANGUAGE_HELP = "The language of the result: English or Chinese."
# For the commands that read no source.
LanguageOption = Annotated[str | None, typer.Option("--language", metavar="en|zh", help=_LANGUAGE_HELP)]
ZoneOption = Annotated[
    str | None, typer.Option("--timezone", metavar="ZONE", help="The zone to show times in. Default: this machine's.")
]

_TYPES = {"files": list[Path], "folder": Path}
_FLAGS: dict[str, tuple[Any, str, str]] = {
    "bundle": (Path, "DIR", "A folder that holds one incident. No other source is read."),
    "entity": (str, "NAME", "The service, job or device that shows the symptom."),
    "namespace": (str, "NAME", "The entity's namespace, where several hold its name."),
    "start": (str, "TIME", 'When it was noticed: "40m ago", "yesterday 14:00", ISO 8601.'),
    "end": (str, "TIME", "The end of the window. Default: now, or the end of the files."),
    **{
        source.flag.name: (_TYPES.get(source.form, str), source.flag.metavar, source.flag.help)
        for source in sorted(SOURCES, key=lambda source: source.form != "server")
        if source.flag
    },
    "language": (str, "en|zh", _LANGUAGE_HELP),
    "timezone": (str, "ZONE", "The zone to show times in, and of times that name none: Europe/Berlin, +08:00."),
    "date_order": (str, "dmy|mdy", "How to read a date like 01/02/2026."),
    "year": (int, "YEAR", "The year of log lines that give none."),
    "model": (str, "NAME", "A litellm model that may propose hypotheses. Checks still decide."),
    "config": (Path, "FILE", "The settings file. Default: ./ops-rca.toml, if there is one."),
}


def source_options(*, without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Replace a command's `sources: Sources` parameter by the shared flags, less those named in `without`."""
    flags = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[
                kind | None,
                typer.Option(f"--{name.replace('_', '-')}", metavar=metavar, help=text, show_default=False),
            ],
        )
        for name, (kind, metavar, text) in _FLAGS.items()
        if name not in without
    ]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            given = {flag.name: arguments.pop(flag.name, None) for flag in flags}
            command(sources={name: value for name, value in given.items() if value not in (None, [])}, **arguments)

        own = inspect.signature(command, eval_str=True).parameters
        parameters = [
            *flags,
            *(each.replace(kind=each.KEYWORD_ONLY) for name, each in own.items() if name != "sources"),
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return decorate


with_source_options = source_options()


def zone_of(sources: Sources) -> tzinfo:
    from ops_rca.config import load_settings

    return load_settings(sources.get("config"), timezone=sources.get("timezone")).zone
