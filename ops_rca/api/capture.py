"""Save a live incident as a bundle, and check that the bundle gives the same verdict."""

import shutil
import tempfile
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

from ops_rca.api import running
from ops_rca.api.diagnosis import Case, Progress, open_case, run_case
from ops_rca.api.sources import close_sources, read_guarded
from ops_rca.config.settings import ModelSettings
from ops_rca.model.incident import Incident
from ops_rca.model.report import Part, Report
from ops_rca_connectors import files
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files.answers import status_of
from ops_rca_connectors.query import LogCount, LogPattern, LogSample, Query, Series
from ops_rca_connectors.reading import Gap, Reading

MAX_MEGABYTES = 20.0
MAX_NEIGHBOURS = 30
SUSPECTS = 5


class Conclusion(Part):
    verdict: str
    blames: list[str]  # the root causes or the suspect, each with its mechanism

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.verdict, ", ".join(self.blames))))


class Capture(Part):
    schema_version: int = 1
    folder: Path
    size_bytes: int
    entities: list[str]  # whose metrics, logs, traces or state were saved
    left_out: list[str]  # to stay within the size; they read as blind
    live: Conclusion
    offline: Conclusion
    matches: bool
    report: Report  # the live one


def capture(
    folder: Path,
    text: str | None = None,
    *,
    max_megabytes: float = MAX_MEGABYTES,
    progress: Progress | None = None,
    **keywords: Any,
) -> Capture:
    """`keywords` are those of `diagnose`. Nothing is left in `folder` if this fails."""
    say = progress or (lambda _: None)
    _check_writable(folder)
    running.warm_up()
    case = open_case(text, progress=progress, **keywords)
    store: dict[str, Reading] = {}
    try:
        report = run_case(case, progress, store=store, can_ask=False)
        readings = list(store.values())
        ranked = _by_relevance(report, readings)
        if extra := _neighbour_queries(ranked[:MAX_NEIGHBOURS], readings):
            say("Reading the neighbours that the diagnosis did not need")
            readings += read_guarded(case.connectors, case.settings, extra)
    finally:
        close_sources(case.connectors)
    stated = {name for one in readings if one.devices or one.clusters or one.traces for name in one.entities}
    if not (held := _entities_in(readings)) and not stated:
        reason = next((f"{gap.source}: {gap.reason}" for one in readings for gap in one.gaps), "the window is empty")
        raise InputError(f"no metrics, logs or state were read, and no traces, so there is nothing to save ({reason})")
    ranked = [name for name in dict.fromkeys([*ranked, *sorted(held)]) if name in held]
    assert report.incident  # the report's copy is the redacted one
    kept, size = _write_within(folder, report.incident, readings, ranked, int(max_megabytes * 1e6))
    say("Diagnosing the bundle")
    live, offline = conclusion_of(report), conclusion_of(_diagnose_offline(folder, case))
    return Capture(
        folder=folder,
        size_bytes=size,
        entities=[*ranked[:kept], *sorted(stated - held)],
        left_out=ranked[kept:],
        live=live,
        offline=offline,
        matches=live == offline,
        report=report,
    )


def conclusion_of(report: Report) -> Conclusion:
    blamed = [(cause.entity, cause.mechanism) for cause in report.root_causes]
    if report.verdict == "suspected":
        blamed = [(candidate.entity, candidate.mechanism) for candidate in report.candidates[:1]]
    return Conclusion(verdict=report.verdict, blames=sorted(f"{name} ({how})" if how else name for name, how in blamed))


def _check_writable(folder: Path) -> None:
    try:
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} is not empty: choose another folder")
        tempfile.TemporaryFile(dir=next(one for one in (folder, *folder.absolute().parents) if one.exists())).close()
    except OSError as error:
        raise InputError(f"{folder}: cannot be written: {error.strerror}") from None


def _entities_in(readings: Iterable[Reading]) -> set[str]:
    own = (one for one in readings if one.query.source_kind != "traces")
    return {name for one in own for name in (*(s.entity for s in one.series), *(s.entity for s in one.lines))}


def _by_relevance(report: Report, readings: Sequence[Reading]) -> list[str]:
    """The symptom's entity, the suspects with their routes, and then the neighbours of these."""
    core = [report.incident.entity] if report.incident and report.incident.entity else []
    core += [name for cause in report.root_causes for name in (cause.entity, *cause.route)]
    core += [name for candidate in report.candidates[:SUSPECTS] for name in (candidate.entity, *candidate.route)]
    pairs = [pair for one in readings for e in one.edges for pair in ((e.source, e.target), (e.target, e.source))]
    return list(dict.fromkeys([*core, *(far for name in dict.fromkeys(core) for near, far in pairs if near == name)]))


def _neighbour_queries(entities: Sequence[str], readings: Sequence[Reading]) -> list[Query]:
    """The diagnosis's own queries, baselines included, for the entities that it left out of them."""
    asked: dict[Query, set[str]] = {}
    for query in (one.query for one in readings):
        if isinstance(query, LogSample) or (isinstance(query, Series) and not query.metrics):
            asked.setdefault(query.model_copy(update={"entities": ()}), set()).update(query.entities)
    queries: list[Query] = []
    for form, names in asked.items():
        if missing := tuple(name for name in entities if name not in names):
            queries.append(form.model_copy(update={"entities": missing}))
    counts = [one.query for one in readings if isinstance(one.query, LogCount)]
    counted = {pattern for query in counts for pattern in query.patterns}
    if counts and (totals := tuple(one for name in entities if (one := LogPattern(entity=name)) not in counted)):
        queries.append(counts[0].model_copy(update={"patterns": totals}))
    return queries


def _write_within(
    folder: Path, incident: Incident, readings: Sequence[Reading], ranked: Sequence[str], limit: int
) -> tuple[int, int]:
    """Leave out the least relevant entities until it fits. Returns how many were kept, and the size."""
    kept = len(ranked)
    while True:
        with tempfile.TemporaryDirectory(prefix="ops-rca-capture-") as scratch:
            fewer = [_without(one, set(ranked[kept:])) for one in readings]
            files.write_bundle(scratch, incident.title, incident.start, incident.end, incident.entity, fewer)
            written = sorted(Path(scratch).iterdir(), key=lambda path: path.name == "incident.json")
            if (size := sum(path.stat().st_size for path in Path(scratch).rglob("*") if path.is_file())) <= limit:
                try:
                    folder.mkdir(parents=True, exist_ok=True)
                    for path in written:
                        shutil.move(path, folder)
                except OSError as error:
                    raise InputError(f"{folder}: cannot be written: {error.strerror}") from None
                return kept, size
        if kept <= 1:
            least = ranked[0] if ranked else "the rest"
            raise InputError(f"{least} alone takes {size / 1e6:.2g} MB: shorten the window or raise --max-mb")
        kept = max(1, min(kept - 1, max(kept // 2, int(kept * limit / size))))


def _without(reading: Reading, entities: Collection[str]) -> Reading:
    asked = getattr(reading.query, "entities", ())
    if not isinstance(reading.query, Series | LogSample) or not (lost := [name for name in asked if name in entities]):
        return reading
    reason = "left out of the capture to keep it small"
    gaps = (*reading.gaps, *(Gap(status="blind", reason=reason, source=reading.source, entity=name) for name in lost))
    series = tuple(one for one in reading.series if one.entity not in entities)
    lines = tuple(one for one in reading.lines if one.entity not in entities)
    status = "failed" if reading.status == "failed" else status_of(gaps, bool(series or lines), asked)
    return reading.model_copy(update={"series": series, "lines": lines, "gaps": gaps, "status": status})


def _diagnose_offline(folder: Path, live: Case) -> Report:
    """As a regression test will run it: from the files alone, with no model and no probes."""
    policy = live.settings.guard.model_copy(update={"tools": {}})
    settings = live.settings.model_copy(update={"model": ModelSettings(), "guard": policy})
    return run_case(open_case(bundle=folder, config=settings), journal=False)
