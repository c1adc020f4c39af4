"""Choose the ranking's terms and weights with one system left out at a time, and score them on that system.

    python benchmarks/leave_one_out.py FOLDER[+FOLDER] FOLDER[+FOLDER] ...

Each argument is one system; folders joined by + are recordings of the same one. Weights are searched from a flat
start on the other systems, each system counting alike. The second table shows what each term is worth: the first
places on the systems left out, when the search may not use it.
"""

import argparse
from collections.abc import Iterable
from pathlib import Path

from accuracy import Case, load_cases

from ops_rca.api.running import investigate
from ops_rca.claims.domain import ClaimDomain
from ops_rca.evaluation.output import table
from ops_rca.evaluation.runner import in_parallel
from ops_rca.knowledge.weights import WEIGHTS
from ops_rca.model.incident import Incident
from ops_rca.reasoning.ranking import weighted
from ops_rca_connectors.files import open_bundle

Weights = dict[str, float]
Ranked = list[tuple[bool, dict[str, float]]]  # for each origin: whether it is a culprit, and its terms

FLAT: Weights = dict.fromkeys(WEIGHTS, 1.0) | {"unrelated": -0.5}
STEPS = (0.25, 0.5, 1.0, 2.0, 4.0, 6.0)
UNRELATED = (-0.3, -0.6, -0.9)


def terms_of(case: Case) -> Ranked:
    bundle, domain = open_bundle(case.folder), ClaimDomain()
    incident = Incident(title=bundle.title, start=bundle.start, end=bundle.end, entity=bundle.entity)
    if investigate(incident, bundle.connectors, domain=domain, journal=False).verdict == "no_incident":
        return []
    return [(origin.entity in case.culprits, origin.terms) for origin in domain.assessment.origins]


def firsts(cases: list[Ranked], weights: Weights) -> int:
    best = (max(origins, key=lambda one: sum(weighted(one[1], weights).values())) for origins in cases if origins)
    return sum(is_culprit for is_culprit, _ in best)


def chosen(systems: Iterable[list[Ranked]], without: str | None = None) -> Weights:
    """Move one weight at a time, and only for a gain, until none helps."""
    systems = list(systems)

    def merit(weights: Weights) -> float:
        return sum(firsts(cases, weights) / len(cases) for cases in systems)

    weights = FLAT | ({without: 0.0} if without else {})
    while True:
        free = [name for name in weights if name != without]
        moves = [weights | {name: step} for name in free for step in (UNRELATED if name == "unrelated" else STEPS)]
        best = max(moves, key=merit)
        if merit(best) <= merit(weights):
            return weights
        weights = best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("systems", nargs="+", metavar="FOLDER")
    systems = {}
    for joined in parser.parse_args().systems:
        folders = [Path(folder) for folder in joined.split("+")]
        faults = [case for folder in folders for case in load_cases(folder) if case.culprits]
        name = folders[0].parent.name if folders[0].name == "cases" else folders[0].name
        systems[name] = list(in_parallel(terms_of, faults))

    def held_out(name: str, without: str | None = None) -> int:
        return firsts(systems[name], chosen((cases for other, cases in systems.items() if other != name), without))

    results = {name: (len(c), firsts(c, FLAT), held_out(name), firsts(c, WEIGHTS)) for name, c in systems.items()}
    results["all"] = tuple(map(sum, zip(*results.values(), strict=True)))
    rows = [(name, *map(str, counts)) for name, counts in results.items()]
    print(table([("left out", "faults", "flat weights", "chosen on the others", "shipped"), *rows]), "\n")
    on_all = chosen(systems.values())
    rows = [
        (
            term,
            f"{WEIGHTS[term]:g}",
            f"{on_all[term]:g}",
            str(sum(held_out(name, term) for name in systems)),
            str(sum(firsts(cases, WEIGHTS | {term: 0.0}) for cases in systems.values())),
        )
        for term in WEIGHTS
    ]
    print(table([("term", "shipped", "chosen on all", "left out, without it", "shipped, without it"), *rows]))


if __name__ == "__main__":
    main()
