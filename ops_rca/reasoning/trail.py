"""Follow the harm from every entity that has some, until it leads no further."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import networkx as nx

from ops_rca.knowledge.weights import LIMITS
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.demand import is_flooded, links_to_maker
from ops_rca.reasoning.guesses import guessed_makers, guessed_sources
from ops_rca.reasoning.harm import Link, hurts
from ops_rca.reasoning.network import path_links
from ops_rca.reasoning.sources import links_to_sources


def _precedence(link: Link) -> tuple[bool, bool, bool, float]:
    """Of two entities that could each explain the other: testimony first, then a queue's backlog, faint links last."""
    is_testified = link.shown.observer == link.effect
    is_backlog = link.way == "feeds" and not link.shown.own  # a consumer's own fault is no effect of the queue
    return link.share <= LIMITS.faint and not is_testified, is_backlog, not is_testified, -link.share


class Trail:
    """Links from effects to their causes, with no cycle. What an entity's links leave over is its own."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.entities = sorted({*case.by_entity, *case.by_observer})
        self._graph: nx.DiGraph[str] = nx.DiGraph()
        self._graph.add_nodes_from([*self.entities, *filter(None, [case.subject])])
        self._ends: set[str] = set()  # entities with a defect: their harm leads no further
        self._add(case.account.links)
        self._ends = {defect.finding.entity for defect in case.account.defects}
        self._add([] if self._ends else path_links(case))
        used = {entity: links_to_sources(entity, case) for entity in self.entities if not self.links(entity)}
        for entity, links in used.items():
            self._add_load(entity, links)
        # A flood goes on to what the entity uses, so what it overloads, or what cannot be seen, is no other reason.
        for entity in (entity for entity in used if is_flooded(entity, case)):
            seen = [link for link in used[entity] if not case.has_no_telemetry(link.cause)]
            self._add_load(entity, [link for link in seen if not self._graph.has_edge(link.cause, entity)])
        self._add(sorted((link for links in used.values() for link in links), key=_precedence))
        self.entities = sorted(self._graph)
        for entity in self.entities:
            if self.left(entity) >= LIMITS.most:
                self._add_demand(guessed_makers(entity, case))
        for entity in self.entities:
            if (left := self.left(entity)) >= LIMITS.most:
                self._add(guessed_sources(entity, left, case))

    def _add_load(self, entity: str, behind: list[Link]) -> None:
        """Load explains only what nothing behind the entity does."""
        if sum(link.share for link in behind if link.way != "feeds") < LIMITS.most and entity in self.case.by_entity:
            self._add_demand(links_to_maker(entity, self.case))

    def _add_demand(self, links: list[Link]) -> None:
        self._graph.add_nodes_from(link.cause for link in links)
        if links and not nx.has_path(self._graph, links[-1].cause, links[0].effect):
            self._add(links)

    def _add(self, links: list[Link]) -> None:
        for link in (link for link in links if link.effect not in self._ends):
            self._graph.add_nodes_from((link.cause, link.effect))
            share = min(link.share, self.left(link.effect))
            is_new = share > 0 and not self._graph.has_edge(link.effect, link.cause)
            if is_new and not nx.has_path(self._graph, link.cause, link.effect):
                self._graph.add_edge(link.effect, link.cause, link=replace(link, share=share))

    def links(self, entity: str) -> list[Link]:
        """To where its harm comes from, the largest share first."""
        found = [edge["link"] for edge in self._graph[entity].values()] if entity in self._graph else []
        return sorted(found, key=lambda link: -link.share)

    def left(self, entity: str) -> float:
        return max(1 - sum(link.share for link in self.links(entity)), 0)

    def makes_demand(self, entity: str) -> list[Link]:
        found = [self._graph[effect][entity]["link"] for effect in self._graph.pred.get(entity, ())]
        return [link for link in found if link.way == "demand"]

    def _ending(self, harm: Mapping[str, float]) -> dict[str, float]:
        """Where these amounts of harm end up."""
        passing, ended = defaultdict(float, harm), {}
        for entity in nx.topological_sort(self._graph):
            for link in self.links(entity):
                passing[link.cause] += passing[entity] * link.share
            ended[entity] = passing[entity] * self.left(entity)
        return ended

    @cached_property
    def start(self) -> str | None:
        """The entity whose harm the incident is about."""
        symptoms = self.case.symptoms
        return (self.case.subject or symptoms[0].entity) if symptoms else None

    @cached_property
    def shares(self) -> dict[str, float]:
        """The share of the symptom that ends at each entity."""
        return self._ending({self.start: 1} if self.start else {})

    @cached_property
    def explained(self) -> dict[str, float]:
        """The share of all other entities' harm that ends at each."""
        harm = {e: max((f.severity for f in hurts(e, self.case).values()), default=0) for e in self.entities}
        ended, total = self._ending(harm), sum(harm.values())
        return {e: (ended[e] - harm[e] * self.left(e)) / max(total - harm[e], LIMITS.grave) for e in self.entities}

    def path(self, origin: str) -> list[Link] | None:
        """The links that carry the most harm from the origin to the symptom; None if none do."""
        if not self.start or origin not in self._graph or not nx.has_path(self._graph, self.start, origin):
            return None
        hops = nx.shortest_path(self._graph, self.start, origin, lambda _, __, edge: 1 / edge["link"].share)
        return [self._graph[effect][cause]["link"] for effect, cause in pairwise(hops)][::-1]

    def affected_by(self, origin: str) -> set[str]:
        """Its effects, and the neighbours of those that show nothing but more or less traffic."""
        effects, topology = self.effects_of(origin), self.case.topology
        beside = {other for entity in effects for other in (*topology.used_by(entity), *topology.users_of(entity))}
        natures = {entity: {f.nature for f in self.case.by_entity.get(entity, ())} for entity in beside}
        return effects | {
            e for e in beside if natures[e] and natures[e] <= {"load", "spill", "demand", "quiet", "resource"}
        }

    def effects_of(self, origin: str) -> set[str]:
        """The origin, and the entities that owe it more than a faint part of their harm."""
        strong = nx.subgraph_view(self._graph, filter_edge=lambda a, b: self._graph[a][b]["link"].share > LIMITS.faint)
        return {origin, *(nx.ancestors(strong, origin) if origin in strong else ())}
