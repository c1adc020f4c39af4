"""Probe the sources, then write ops-rca.toml and a topology file to edit."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, SecretStr

from ops_rca.api.diagnosis import Progress, open_case
from ops_rca.api.probing import Probe, next_step_for, probe_all
from ops_rca.api.sources import close_sources
from ops_rca.api.window import Period
from ops_rca.config import Settings
from ops_rca.config.loading import FILE_NAME, PREFIX, load_without_file
from ops_rca.config.settings import VERSION
from ops_rca.render.safe import plain
from ops_rca_connectors import registry
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.reading import Edge

TOPOLOGY = "topology.json"
_SERVERS = [source.name for source in registry.SERVERS]


@dataclass(frozen=True)
class Initialised:
    probes: list[Probe]
    files: list[Path]
    replaced: list[Path]  # the copies that were kept of earlier files
    variables: list[str]  # secrets that the file refers to, and that are not exported yet
    example: str | None  # an entity for a first diagnosis


def initialise(
    config: Path | None = None, *, force: bool = False, progress: Progress | None = None, **keywords: Any
) -> Initialised:
    """`config` is the file to write; other keywords are those of `diagnose`. If a source fails, nothing is."""
    target = Path(config or os.environ.get(f"{PREFIX}CONFIG") or FILE_NAME).expanduser()
    if target.exists() and not force:
        raise InputError(f"{target} exists: edit it, check it with `ops-rca doctor`, or replace it with --force")
    question = {name: keywords.pop(name, None) for name in ("entity", "namespace", "start", "end")}
    settings = load_without_file(**keywords)
    if not any(
        source.kind in registry.SUFFICIENT and source.form != "files" for source in registry.configured(settings)
    ):
        raise InputError("give the sources to probe: ops-rca init --prometheus URL --elasticsearch URL (or --loki URL)")
    case = open_case(config=settings, **question)
    try:
        if progress:
            progress(f"Asking {', '.join(connector.name for connector in case.connectors)}")
        probes = probe_all(case.connectors, case.settings, Period(case.incident.start, case.incident.end).widened())
    finally:
        close_sources(case.connectors)
    if failed := [probe for probe in probes if probe.view.status == "failed"]:
        raise InputError(f"{failed[0].view.summary}. {next_step_for(failed[0])} Nothing was written.")

    settings = settings.model_copy(update={"identity": case.settings.identity})
    edges = [edge for probe in probes if probe.view.kind == "topology" for edge in probe.reading.edges]
    texts = {}
    if edges and not settings.topology:
        if (topology := target.with_name(TOPOLOGY)).exists() and not force:
            raise InputError(f"{topology} exists: use it with --topology {topology}, or replace it with --force")
        texts[topology] = _topology_text(edges)
        settings = settings.model_copy(update={"topology": (topology,)})
    texts[target] = "\n".join(_lines(settings, probes, target.absolute().parent)) + "\n"
    replaced = [copy for path, text in texts.items() if (copy := _write(path, text))]
    variables = [name for table in _SERVERS for _, name in _secrets(table, getattr(settings, table))]
    seen = [name for probe in probes for name in probe.reading.entities]
    callers = [edge.source for edge in edges if edge.source in seen]
    example = case.incident.entity or next(iter([*callers, *seen]), None)
    return Initialised(
        probes, [*reversed(texts)], replaced, [name for name in variables if name not in os.environ], example
    )


def _lines(settings: Settings, probes: Sequence[Probe], folder: Path) -> Iterator[str]:
    yield "# Settings of ops-rca; `ops-rca doctor` checks them. Secrets stay in the environment or in files."
    yield f"version = {VERSION}"
    if "language" in settings.model_fields_set:
        yield f'language = "{settings.language}"'
    examples = {"timezone": '"Europe/Berlin"', "changes": '["../deploy-repo"]', "topology": f'["{TOPOLOGY}"]'}
    for key, example in examples.items():
        yield f"{key} = {_toml(value, folder)}" if (value := getattr(settings, key)) else f"# {key} = {example}"
    for source in registry.configured(settings):
        if source.form == "folder":
            yield f"{source.name} = {_toml(getattr(settings, source.name), folder)}"
    for table in (source.name for source in registry.SOURCES):
        if isinstance(part := getattr(settings, table), BaseModel):
            yield from ("", f"[{table}]")
            facts = next((probe.view.facts for probe in probes if probe.view.name == table), {})
            yield from (plain(f"# {key}: {value}") for key, value in facts.items() if key != "lag")
            yield from _settings_of(part, folder)
            yield from (f'{key}_env = "{variable}"' for key, variable in _secrets(table, part))
            if getattr(part, "headers", None):
                yield f"# Headers may be secret, and were not saved: keep {PREFIX}{table.upper()}__HEADERS set."
    yield from (
        "",
        "[identity]",
        '# labels = ["service"]  # the labels that name an entity, if discovery picks wrongly',
    )
    yield from _settings_of(settings.identity, folder)
    if not settings.identity.aliases:
        yield from ("", "[identity.aliases]", '# orders = ["orders-api", "order-worker-*"]')


def _settings_of(part: BaseModel, folder: Path) -> Iterator[str]:
    for key, value in part.model_dump(exclude_defaults=True, exclude={"headers"}).items():
        if not isinstance(value, SecretStr):
            yield f"{key} = {_toml(value, folder)}"


def _secrets(table: str, part: BaseModel | None) -> list[tuple[str, str]]:
    return [
        (key, f"{PREFIX}{table}__{key}".upper())
        for key, value in part or ()
        if isinstance(value, SecretStr) and value and not getattr(part, f"{key}_env")
    ]


def _toml(value: Any, folder: Path) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_toml(key, folder)} = {_toml(item, folder)}" for key, item in value.items()) + " }"
    if isinstance(value, tuple | list):
        return f"[{', '.join(_toml(item, folder) for item in value)}]"
    if isinstance(value, Path):
        path = value.absolute()
        value = (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _topology_text(edges: Sequence[Edge]) -> str:
    """One edge a line, for editing by hand."""
    names = {"source": "from", "target": "to", "source_port": "from_port", "target_port": "to_port"}
    rows = [
        {names.get(key, key): value for key, value in edge.model_dump(exclude_defaults=True).items()} for edge in edges
    ]
    return (
        '{"version": 1, "edges": [\n'
        + ",\n".join(f"  {json.dumps(row, ensure_ascii=False)}" for row in rows)
        + "\n]}\n"
    )


def _write(path: Path, text: str) -> Path | None:
    """Returns where the earlier file went, if there was one."""
    copy = None
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_file():
            copy = next(one for n in range(1, 10**6) if not (one := path.with_name(f"{path.name}.{n}.bak")).exists())
            copy.write_bytes(path.read_bytes())
        path.write_text(text, encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    return copy
