"""Perturb a team, run it, and keep the run only if it really fails."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, cycle, product

import networkx as nx

from ops_rca_scenarios.agents.team import Fault, Message, Team
from ops_rca_scenarios.agents.workflows import WORKFLOWS

PERTURBATIONS = ("source_pollution", "conflict_injection", "edge_removal")
# `silent` is a wrong tool result with nothing odd about it: only a re-run can find it.
POLLUTIONS = ("stale", "empty", "misreport", "silent")


@dataclass(frozen=True)
class Failure:
    team: Team
    messages: list[Message]
    perturbation: str
    fault: Fault
    step: int
    path: list[int]  # the steps that really carried the fault to the answer


def _fault(team: Team, perturbation: str, chance: random.Random) -> Fault:
    if perturbation == "source_pollution":
        stage = chance.choice([stage for stage in team.stages if not stage.needs])
        return Fault(chance.choice(POLLUTIONS), stage.agent, chance.choice(stage.gives))
    if perturbation == "conflict_injection":
        turn = chance.randrange(1, len(team.stages) - 1)
        return Fault("conflict", team.stages[turn].agent, chance.choice(chance.choice(team.stages[:turn]).gives))
    between = nx.edge_betweenness_centrality(team.plan)
    giver, taker = chance.choice(sorted(between, key=between.__getitem__, reverse=True)[:3])
    return Fault("removal", giver.agent, chance.choice([name for name in giver.gives if name in taker.needs]))


def perturb(workflow: str, perturbation: str, seed: int) -> Failure | None:
    """The failed run, or None if the team got the right answer all the same."""
    chance = random.Random(f"{workflow} {perturbation} {seed}")
    team = Team(WORKFLOWS[workflow], chance.getrandbits(32))
    fault = _fault(team, perturbation, chance)
    # A decoy: the same kind of slip, in a figure that the answer does not use.
    idle = [stage for stage in team.stages[:-1] if not team.plan.out_degree(stage) and stage.agent != fault.agent]
    team.faults = [fault, *(Fault("misreport", s.agent, s.gives[0]) for s in idle if chance.random() < 0.3)]
    state = team.run()
    if team.succeeded(state):
        return None
    step, messages = team.struck[fault], state["messages"]
    return Failure(team, messages, perturbation, fault, step, nx.shortest_path(team.flow, step, len(messages) - 1))


def failures(workflows: Iterable[str], seed: int = 0) -> Iterator[Failure]:
    """An endless supply, with each workflow and perturbation in turn."""
    seeds = count(seed * 1_000_000)
    for workflow, perturbation in cycle(product(workflows, PERTURBATIONS)):
        yield next(failure for seed in seeds if (failure := perturb(workflow, perturbation, seed)))
