"""Compare ops-rca, its ablations, BARO and n-sigma on folders of labelled incidents.

    python benchmarks/accuracy.py FOLDER ... [--only METHOD ...] [--peers-python PATH] [--verbose]

A folder holds one bundle per case, and truth.json: {"CASE": {"root_cause_entities": [...]}}. A healthy case has no
entities and "verdict": "no_incident". The peers need the `bench` dependency group.
"""

import argparse
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from ops_rca.agent.incident import IncidentDomain
from ops_rca.api.running import investigate
from ops_rca.evaluation.output import table
from ops_rca.evaluation.runner import anonymous_copy, in_parallel
from ops_rca.model.incident import Incident
from ops_rca_connectors.files import open_bundle

OURS = ("ops-rca", "no-challenge", "no-catalogue", "no-topology", "no-symptom-entity")
PEERS = ("BARO", "n-sigma")
HEADINGS = ("method", "top-1", "top-3", "names a cause", "of those, right", "wrong confirmed", "quiet if healthy")


@dataclass(frozen=True)
class Case:
    folder: Path
    culprits: frozenset[str]
    healthy: bool


@dataclass(frozen=True)
class Prediction:
    verdict: str
    ranking: list[str]
    blamed: list[str]


def load_cases(folder: Path) -> list[Case]:
    truths = json.loads((folder / "truth.json").read_text(encoding="utf-8"))
    return [
        Case(folder / name, frozenset(truth["root_cause_entities"]), truth.get("verdict") == "no_incident")
        for name, truth in truths.items()
    ]


def our_answer(job: tuple[Case, str]) -> Prediction:
    case, method = job
    with anonymous_copy(case.folder) as copy:
        if method == "no-topology":
            for path in copy.glob("topology.json*"):
                path.unlink()
        bundle = open_bundle(copy)
        # The title names the symptom's entity too.
        title, entity = ("Incident", None) if method == "no-symptom-entity" else (bundle.title, bundle.entity)
        incident = Incident(title=title, start=bundle.start, end=bundle.end, entity=entity)
        domain = IncidentDomain(challenge=method != "no-challenge", catalogue=method != "no-catalogue")
        report = investigate(incident, bundle.connectors, domain=domain, journal=False)
    ranking = list(dict.fromkeys(each.entity for each in report.candidates if each.status != "refuted"))
    blamed = ranking[:1] if report.verdict == "suspected" else [cause.entity for cause in report.root_causes]
    return Prediction(report.verdict, ranking, blamed)


def peer_answers(cases: list[Case], python: str) -> dict[str, list[Prediction]]:
    """Each peer's answers with the input table that suits it best on these cases. A peer cannot abstain."""

    def first_ranked(rankings: list[list[str]]) -> int:
        return sum(bool(case.culprits & set(ranking[:1])) for case, ranking in zip(cases, rankings, strict=True))

    command = [python, str(Path(__file__).with_name("accuracy_peers.py")), *(str(case.folder) for case in cases)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2]
        sys.exit(f"the peers did not run ({reason}); install the `bench` group, or give --peers-python or --only")
    rankings = json.loads(done.stdout)
    answers = {}
    for name in PEERS:
        ways = sorted({way for each in rankings for way in each[name]}) or [""]
        best = max(([each[name].get(way, []) for each in rankings] for way in ways), key=first_ranked)
        answers[name] = [Prediction("suspected", ranking, ranking[:1]) for ranking in best]
    return answers


def row(method: str, results: list[tuple[Case, Prediction]]) -> list[str]:
    def share(marks: list[bool]) -> str:
        return f"{sum(marks)}/{len(marks)}" if marks else "-"

    def right(case: Case, answer: Prediction) -> bool:
        return set(answer.blamed) <= case.culprits

    faults = [(case, answer) for case, answer in results if case.culprits]
    return [
        method,
        *(share([bool(case.culprits & set(answer.ranking[:top])) for case, answer in faults]) for top in (1, 3)),
        share([bool(answer.blamed) for _, answer in faults]),
        share([right(case, answer) for case, answer in faults if answer.blamed]),
        str(sum(answer.verdict == "confirmed" and not right(case, answer) for case, answer in results)),
        share([answer.verdict == "no_incident" for case, answer in results if case.healthy]),
        share([answer.verdict == "no_incident" for _, answer in faults]),
    ]


def show(title: str, results: dict[str, list[tuple[Case, Prediction]]]) -> None:
    rows = [row(method, each) for method, each in results.items()]
    print(title, table([(*HEADINGS, "quiet in a fault"), *rows]), "", sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--only", nargs="+", choices=OURS + PEERS, default=OURS + PEERS, help="the methods to run")
    parser.add_argument("--peers-python", default=sys.executable, help="a Python that has fse-baro")
    parser.add_argument("--jobs", type=int, help="processes; one per core by default")
    parser.add_argument("--verbose", action="store_true", help="a line for each case and method")
    options = parser.parse_args()
    if lacking := [str(folder) for folder in options.folders if not (folder / "truth.json").is_file()]:
        parser.error(f"no truth.json in {', '.join(lacking)}")
    overall: dict[str, list[tuple[Case, Prediction]]] = {method: [] for method in options.only}
    for folder in options.folders:
        cases = load_cases(folder)
        answers = peer_answers(cases, options.peers_python) if set(overall) & set(PEERS) else {}
        jobs = [(case, method) for method in overall if method in OURS for case in cases]
        for (_, method), answer in zip(jobs, in_parallel(our_answer, jobs, options.jobs), strict=True):
            answers.setdefault(method, []).append(answer)
        results = {method: list(zip(cases, answers[method], strict=True)) for method in overall}
        for method, pairs in results.items():
            overall[method] += pairs
            for case, answer in pairs if options.verbose else ():
                print(case.folder.name, method, answer.verdict, answer.ranking[:3], sorted(case.culprits), sep="\t")
        show(folder.name, results)
    if len(options.folders) > 1:
        show("all", overall)


if __name__ == "__main__":
    main()
