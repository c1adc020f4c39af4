"""What the sources show of each entity, and where a diagnosis would be blind."""

import difflib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from ops_rca.agent.guard import permits
from ops_rca.agent.redaction import Redactor
from ops_rca.api.checkup import BlindSpot, Checkup, EntityView
from ops_rca.api.diagnosis import Case, open_case
from ops_rca.api.probing import Probe, counted, next_step_for, probe_all
from ops_rca.api.roles import roles_of
from ops_rca.api.sources import close_sources, read_guarded
from ops_rca.api.window import Period
from ops_rca.knowledge.catalogue import load_mechanisms
from ops_rca.knowledge.roles import Roles
from ops_rca_connectors.query import LogCount, LogPattern, LogSample, Query, Series, Window
from ops_rca_connectors.reading import Edge
from ops_rca_connectors.registry import ways_to_give
from ops_rca_connectors.router import is_local

EXAMINED = 25
LATE_SECONDS = 120
MOST_NAMES = 200  # of one entity; each of its pods has one
_MISSING = {
    "metrics": ("No metrics: nothing measures a symptom or its onset.", f"Give {ways_to_give('metrics')}."),
    "logs": ("No logs: errors and refusals cannot be checked.", f"Give {ways_to_give('logs')}."),
    "topology": (
        "No topology: a cause can be suspected from the order in time, but no route to the symptom can be checked.",
        "List what depends on what in a file, and give it with --topology.",
    ),
    "changes": (
        "No change records: a deploy or a configuration change cannot be tied to a fault.",
        "Give --changes FILE or a git repository, or add [github], [kubernetes] or [grafana] to ops-rca.toml.",
    ),
}


def examine(**keywords: Any) -> Checkup:
    """Takes the keywords of `diagnose`."""
    progress = keywords.pop("progress", None) or (lambda _: None)
    case = open_case(**keywords)
    try:
        roles = Roles.load(case.settings.roles_files)
        load_mechanisms(roles, case.settings.mechanism_dirs)  # a fault in them should show now, not in an outage
        window = Period(case.incident.start, case.incident.end).widened(timedelta(minutes=45))
        progress(f"Asking {', '.join(connector.name for connector in case.connectors)}")
        probes = probe_all(case.connectors, case.settings, window)
        edges = [edge for probe in probes for edge in probe.reading.edges]
        entities = [
            one for one in _entities(probes, edges, case.incident.entity) if permits(case.settings.guard, one.name)
        ]
        _add_names(entities, probes, Redactor.of(case.settings))
        progress(f"Examining {counted(min(len(entities), EXAMINED), 'entity', 'entities')}")
        troubles = _look_closely(entities[:EXAMINED], probes, case, roles, window)
    finally:
        close_sources(case.connectors)
    spots = [*_spots_of_sources(probes), *_spots_of_entities(entities, probes, edges, roles), *troubles]
    failed = [probe.view.name for probe in probes if probe.view.status == "failed"]
    seen = sum(entity.has_metrics or entity.has_logs or entity.has_state or entity.has_traces for entity in entities)
    headline = f"Ready: {counted(seen, 'entity', 'entities')} seen, {counted(len(spots), 'blind spot')}."
    if failed or not seen:
        headline = f"Not ready: {' and '.join(failed)} failed." if failed else "Not ready: no metrics or logs are seen."
    return Checkup(
        ready=bool(seen and not failed),
        headline=headline,
        config=case.settings.path and str(case.settings.path),
        start=datetime.fromtimestamp(window.start, UTC),
        end=case.incident.end,
        sources=[probe.view for probe in probes],
        entities=entities,
        blind_spots=spots,
        notes=[note for note in case.notes if not note.startswith("Window:")],
    )


def _entities(probes: Sequence[Probe], edges: Sequence[Edge], focus: str | None) -> list[EntityView]:
    """Nearest to the focus first; without one, the best connected."""
    metrics, logs, state, traces = (
        {name for probe in probes if probe.view.kind == kind for name in probe.reading.entities}
        for kind in ("metrics", "logs", "state", "traces")
    )
    changes = Counter(change.entity for probe in probes for change in probe.reading.changes)
    targets: dict[str, set[str]] = defaultdict(set)
    neighbours: dict[str, set[str]] = defaultdict(set)
    for edge in edges:
        targets[edge.source].add(edge.target)
        neighbours[edge.source].add(edge.target)
        neighbours[edge.target].add(edge.source)
    hops = {focus: 0} if focus else {}
    for name in (queue := list(hops)):
        for other in neighbours[name] - hops.keys():
            hops[other] = hops[name] + 1
            queue.append(other)
    names = {*metrics, *logs, *state, *traces, *neighbours}
    return [
        EntityView(
            name=name,
            has_metrics=name in metrics,
            has_logs=name in logs,
            has_state=name in state,
            has_traces=name in traces,
            changes=changes[name],
            depends_on=sorted(targets[name]),
        )
        for name in sorted(names, key=lambda name: (hops.get(name, len(names)), -len(neighbours[name]), name))
    ]


def _add_names(entities: Sequence[EntityView], probes: Sequence[Probe], redactor: Redactor) -> None:
    by_name = {entity.name: entity for entity in entities}
    for probe in probes:
        names = [name for name in probe.names if name[0] in by_name]
        # A probed URL or a scraped address may hold a password.
        for (entity, *_), text in zip(names, redactor.texts([f"{k}={v}" for _, k, v in names]), strict=True):
            if text not in by_name[entity].names and len(by_name[entity].names) < MOST_NAMES:
                by_name[entity].names.append(text)
        for one in probe.reading.addresses:
            if one.entity in by_name:
                by_name[one.entity].addresses.append(f"{one.host}:{one.port}".removesuffix(":"))


def _look_closely(
    entities: Sequence[EntityView], probes: Sequence[Probe], case: Case, roles: Roles, window: Window
) -> list[BlindSpot]:
    """Fill in counts and roles. Returns the holes in the data."""
    by_name = {entity.name: entity for entity in entities}
    queries: list[Query] = []
    if measured := tuple(entity.name for entity in entities if entity.has_metrics):
        queries.append(Series(window=window, entities=measured, step=window.length / 60))
    if logging := tuple(entity.name for entity in entities if entity.has_logs):
        everything = tuple(LogPattern(entity=name) for name in logging)
        queries.append(LogSample(window=window, entities=logging, limit=100))
        queries.append(LogCount(window=window, patterns=everything, step=window.length / 12))
    answering = [probe.connector for probe in probes if probe.view.status != "failed"]
    holes: dict[tuple[str, str], set[str]] = defaultdict(set)
    shown: set[tuple[str, str, str]] = set()
    for reading in read_guarded(answering, case.settings, queries):
        for series in reading.series:
            entity = by_name[series.entity]
            entity.series += 1
            (read,) = roles_of([(series.metric, series.labels, series.type)], roles)
            if read.role == "unknown":
                entity.metrics_without_role.append(series.metric)
            elif read.role != "ignored" and (key := (entity.name, read.metric, read.role)) not in shown:
                shown.add(key)
                entity.metric_roles.append(read.role)
                entity.metrics.append(read)
        for line in reading.lines:
            by_name[line.entity].log_roles += roles.tags_of_log(line.message, line.level)
        for count in reading.counts:
            by_name[count.pattern.entity].log_lines = int(count.counts.sum())
        for gap in reading.gaps:
            # A file ends somewhere, and the window may reach past that.
            if not (gap.status == "blind" and gap.window and all(map(is_local, answering))):
                holes[gap.source, gap.reason].update(filter(None, [gap.entity]))
    for entity in entities:
        entity.examined = True
        for names in (entity.metric_roles, entity.log_roles, entity.metrics_without_role):
            names[:] = sorted(set(names))
    redactor = Redactor.of(case.settings)
    for entity in entities:  # a label may hold a secret
        entity.metrics = [one.model_copy(update={"labels": redactor.data(one.labels)}) for one in entity.metrics]
    told = {(gap.source, gap.reason) for probe in probes for gap in probe.reading.gaps}
    step = "Nothing can be ruled out from this data; check the exporter or the log shipper."
    return [
        BlindSpot(summary=f"{source}: {reason}", next_step=step, entities=sorted(names))
        for (source, reason), names in [hole for hole in holes.items() if hole[0] not in told][:10]
    ]


def _spots_of_sources(probes: Sequence[Probe]) -> Iterator[BlindSpot]:
    for probe in probes:
        if probe.view.status == "failed":
            yield BlindSpot(summary=f"{probe.view.name}: {probe.view.summary}", next_step=next_step_for(probe))
    for kind, (summary, step) in _MISSING.items():
        own = [probe for probe in probes if probe.view.kind == kind]
        if own and kind in ("metrics", "logs") and all(probe.view.status == "blind" for probe in own):
            advice = "identity.labels and the tenant" if kind == "metrics" else f"the settings of {own[0].view.name}"
            step = step if is_local(own[0].connector) else f"Check the window (--start, --end), {advice}."
        is_stated = kind == "topology" and any(probe.reading.edges for probe in probes)  # by a cluster's objects
        if all(probe.view.status == "blind" for probe in own) and not is_stated:
            yield BlindSpot(summary=summary, next_step=step)
    for probe in probes:
        name = probe.view.name
        if probe.view.kind == "traces" and probe.view.status == "blind":
            yield BlindSpot(summary=probe.view.summary, next_step="Check the window (--start, --end) and the tenant.")
        if probe.log_lag and probe.log_lag > LATE_SECONDS:
            summary = f"{name}: the newest logs are {probe.log_lag / 60:,.0f} minutes behind, and that time is unseen."
            yield BlindSpot(summary=summary, next_step="Check the log shipper and the indexing queue.")
        if probe.view.status in ("partial", "truncated"):
            is_topology = probe.view.kind == "topology"
            step = "Run `ops-rca init`, and add what is missing to topology.json." if is_topology else ""
            for reason in list(dict.fromkeys(gap.reason for gap in probe.reading.gaps))[:3]:
                names = {gap.entity for gap in probe.reading.gaps if gap.entity and gap.reason == reason}
                yield BlindSpot(
                    summary=f"{name}: {reason}",
                    next_step=step or "Fix this or add another source; until then, a report lists it as unknown.",
                    entities=sorted(names),
                )


def _spots_of_entities(
    entities: Sequence[EntityView], probes: Sequence[Probe], edges: Sequence[Edge], roles: Roles
) -> Iterator[BlindSpot]:
    alive = {probe.view.kind for probe in probes if probe.reading.entities}
    failed = {probe.view.kind for probe in probes if probe.view.status == "failed"}
    linked = {name for edge in edges for name in (edge.source, edge.target)}
    metrics_only = [entity.name for entity in entities if entity.has_metrics and not entity.has_logs]
    logs_only = [entity.name for entity in entities if entity.has_logs and not entity.has_metrics]
    unseen = [e.name for e in entities if not (e.has_metrics or e.has_logs or e.has_state or e.has_traces)]
    symptoms = {name for name, role in roles.known.items() if "trouble" in (role.up, role.down)}
    both = {"metrics", "logs"} <= alive - failed
    spots = [
        (
            unseen if alive and not failed & {"metrics", "logs"} else [],
            "No metrics and no logs: a fault here can never be confirmed or ruled out.",
            "Add an exporter or ship its logs; if it goes by another name there, list that under [identity.aliases].",
        ),
        (
            logs_only if both else [],
            "Logs but no metrics: confirming a cause takes two kinds of source.",
            _alias_hint(logs_only, metrics_only) or "Add an exporter, or an alias under [identity.aliases].",
        ),
        (
            metrics_only if both else [],
            "Metrics but no logs in this window: confirming a cause here takes a change record.",
            "Ship its logs, or add an alias under [identity.aliases].",
        ),
        (
            [entity.name for entity in entities if edges and entity.name not in linked],
            "Not in the topology: no route leads from here to a symptom.",
            "Add its edges to the topology file.",
        ),
        (
            [e.name for e in entities if e.series and e.metrics_without_role and not symptoms & set(e.metric_roles)],
            "No metric is recognised as a symptom, such as latency, errors or lag.",
            "Map its metrics to roles in a file named under `roles`; --entity NAME lists those without one.",
        ),
        (
            [f"{edge.source} -> {edge.target}" for edge in edges if edge.inferred],
            "Edges that are only inferred from labels and log lines.",
            'In the topology file, delete those that are wrong and remove "inferred" from the others.',
        ),
    ]
    yield from (BlindSpot(summary=summary, next_step=step, entities=names) for names, summary, step in spots if names)


def _alias_hint(logs_only: Sequence[str], metrics_only: Sequence[str]) -> str | None:
    for name in logs_only[:50]:
        if close := difflib.get_close_matches(name, metrics_only[:2000], n=1, cutoff=0.6):
            return f'If it is {close[0]} in the metrics, add under [identity.aliases]: "{close[0]}" = ["{name}"]'
    return None
