"""Check that the engine's rules and thresholds do not hang on any one set of cases.

    python benchmarks/leave_one_out.py FOLDER FOLDER ...

Each variant drops one rule or moves one threshold. For each folder in turn, the variant that does best on the other
folders is scored on it, beside the defaults. A case earns a point for ranking the culprit first, one for naming it
and one for staying quiet when healthy; naming an innocent entity, or staying quiet in a fault, costs one.
"""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from accuracy import Case as LabelledCase
from accuracy import load_cases

from connectors.files import open_bundle
from ops_rca.agent.domain import Readings
from ops_rca.agent.incident import IncidentDomain, IncidentState
from ops_rca.api.running import investigate
from ops_rca.evaluation.output import table
from ops_rca.evaluation.runner import in_parallel
from ops_rca.model.incident import Incident
from ops_rca.model.report import Report
from ops_rca.reasoning import context, origins, proposers, routes, verdict
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.causal import CausalGraph

FILTERS = ("timely", "without_idle_waits", "without_spare_capacity", "without_proportionate_errors")
THRESHOLDS = (
    (verdict, "_FELT"),
    (verdict, "_AMISS"),
    (verdict, "_SUSPECT"),
    (verdict, "_CLEAR_LEAD"),
    (routes, "_FAN_OUT"),
)
VARIANTS: dict[str, tuple[object, str, object] | None] = {
    "defaults": None,
    **{f"drop {name}": (context, name, lambda findings, *_: list(findings)) for name in FILTERS},
    "drop stopped_calls": (context, "stopped_calls", lambda *_: []),
    "drop co-movement": (origins, "_moves_with_symptom", lambda *_: 1.0),
    **{
        f"{name.strip('_').lower()} x{factor}": (module, name, getattr(module, name) * factor)
        for module, name in THRESHOLDS
        for factor in (0.75, 1.33)
    },
}


class KeepingDomain(IncidentDomain):
    """Keeps what the diagnosis read, so that every variant judges the same readings."""

    case: Case

    def report(self, state: IncidentState, readings: Readings) -> Report:
        self.case = self.graph(state, readings).case
        return super().report(state, readings)


@contextmanager
def applied(variant: str) -> Iterator[None]:
    if change := VARIANTS[variant]:
        with mock.patch.object(*change):
            yield
    else:
        yield


def points(labelled: LabelledCase) -> dict[str, int]:
    bundle, domain = open_bundle(labelled.folder), KeepingDomain()
    incident = Incident(title=bundle.title, start=bundle.start, end=bundle.end, entity=bundle.entity)
    investigate(incident, bundle.connectors, domain=domain, journal=False)
    earned = {}
    for variant in VARIANTS:
        with applied(variant):
            graph = CausalGraph(Case(incident, domain.case.seen, domain.roles))
            hypotheses = [*proposers.from_graph(graph), *proposers.from_catalogue(graph, domain.mechanisms)]
            judgement = verdict.judge(origins.rank(hypotheses, graph), graph)
        if judgement.verdict == "no_incident":
            earned[variant] = 1 if labelled.healthy else -1
        else:
            is_first = any(origin.entity in labelled.culprits for origin in judgement.origins[:1])
            earned[variant] = is_first + (0 if not judgement.causes else 1 if is_first else -1)
    return earned


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    totals = {}
    for folder in parser.parse_args().folders:
        earned = list(in_parallel(points, load_cases(folder)))
        totals[folder.name] = {variant: sum(case[variant] for case in earned) for variant in VARIANTS}
    print(table([("variant", *totals), *((v, *(str(each[v]) for each in totals.values())) for v in VARIANTS)]), "\n")
    rows = [("left out", "best on the others", "its points", "the defaults'")]
    for name, held_out in totals.items():
        best = max(VARIANTS, key=lambda variant: sum(each[variant] for other, each in totals.items() if other != name))
        rows.append((name, best, str(held_out[best]), str(held_out["defaults"])))
    print(table(rows))


if __name__ == "__main__":
    main()
