"""Lay the chain out on its part of the topology: the cause on top, the symptom at the bottom, three columns wide."""

import textwrap
from dataclasses import dataclass
from itertools import pairwise

from ops_rca.model.report import Candidate, Report, RootCause

WIDTH, NODE_WIDTH, NODE_HEIGHT = 372, 112, 46
_COLUMN_STEP, _ROW_STEP, _MARGIN = 128, 76, 2
_MOST_NEIGHBOURS = 8
Cell = tuple[int, int]  # rows count up from the symptom's; columns are -1, 0 and 1


@dataclass(frozen=True)
class Node:
    name: str
    lines: list[str]
    role: str
    x: float
    y: float


@dataclass(frozen=True)
class Line:
    path: str
    kind: str  # chain, inferred or plain


@dataclass(frozen=True)
class Map:
    nodes: list[Node]
    lines: list[Line]
    height: float


def map_of(report: Report, stories: list[RootCause] | list[Candidate]) -> Map | None:
    if report.incident is None:
        return None
    routes = [route for story in stories[:3] if (route := _route(story))]
    start = report.incident.entity or next((candidate.entity for candidate in report.candidates), None)
    cells = _place_routes(routes or ([[start]] if start else []))
    roles = _roles(report, stories)
    _place_neighbours(cells, report, roles)
    if len(cells) < 2:
        return None
    top = max(row for row, _ in cells.values())
    centres = {
        name: (WIDTH / 2 + column * _COLUMN_STEP, _MARGIN + NODE_HEIGHT / 2 + (top - row) * _ROW_STEP)
        for name, (row, column) in cells.items()
    }
    steps = dict.fromkeys(pair for route in routes for pair in pairwise(route))
    drawn = {frozenset(pair) for pair in steps}
    lines = []
    for edge in report.topology:
        pair = frozenset((edge.source, edge.target))
        if (
            len(pair) == 2
            and pair <= cells.keys()
            and pair not in drawn
            and _adjacent(cells[edge.source], cells[edge.target])
        ):
            drawn.add(pair)
            lines.append(
                Line(_path(centres[edge.source], centres[edge.target]), "inferred" if edge.inferred else "plain")
            )
    lines += [Line(_path(centres[cause], centres[effect]), "chain") for cause, effect in steps]
    nodes = [Node(name, _wrapped(name), roles.get(name, ""), *centres[name]) for name in cells]
    return Map(nodes, lines, max(y for _, y in centres.values()) + NODE_HEIGHT / 2 + _MARGIN)


def _route(story: RootCause | Candidate) -> list[str]:
    linked = [name for link in story.chain for name in (link.cause_entity, link.effect_entity) if name]
    return list(dict.fromkeys(story.route or [story.entity, *linked]))


def _roles(report: Report, stories: list[RootCause] | list[Candidate]) -> dict[str, str]:
    roles = {rival.entity: "ruled out" for rival in report.ruled_out}
    names = {"refuted": "ruled out", "symptom": "not the cause", "open": "lead", "confirmed": "cause"}
    for status, role in names.items():
        roles |= {candidate.entity: role for candidate in report.candidates if candidate.status == status}
    if report.verdict != "confirmed":
        roles |= {unknown.entity: "unknown" for unknown in report.unknowns[:3] if unknown.entity}
    for story in stories:
        roles |= dict.fromkeys(story.route, "path")
        roles |= {name: "affected" for link in story.chain for name in (link.cause_entity, link.effect_entity)}
    if report.incident and report.incident.entity:
        roles[report.incident.entity] = "asked about" if report.verdict == "no_incident" else "symptom"
    return roles | {story.entity: "cause" if report.verdict == "confirmed" else "suspect" for story in stories}


def _place_routes(routes: list[list[str]]) -> dict[str, Cell]:
    cells: dict[str, Cell] = {}
    for route in routes:
        row = -1
        for name in reversed(route):
            if name not in cells:
                free = ((above, column) for above in range(row + 1, len(cells) + 2) for column in (0, -1, 1))
                cells[name] = next(cell for cell in free if cell not in cells.values())
            row = cells[name][0]
    return cells


def _place_neighbours(cells: dict[str, Cell], report: Report, roles: dict[str, str]) -> None:
    """Those that the report speaks of come first, and only they may lie more than one step from the chain."""
    chain = set(cells)
    pairs = [pair for edge in report.topology for pair in ((edge.source, edge.target), (edge.target, edge.source))]
    pairs.sort(key=lambda pair: pair[1] not in roles)
    for _ in range(_MOST_NEIGHBOURS):
        rows, taken = [row for row, _ in cells.values()], set(cells.values())
        for near, name in pairs:
            if near not in cells or name in cells or (near not in chain and name not in roles):
                continue
            free = [(cells[near][0] + step, column) for step in (0, 1, -1) for column in (-1, 1, 0)]
            free = [cell for cell in free if cell not in taken and _adjacent(cell, cells[near])]
            partners = [cells[other] for other, to in pairs if to == name and other in cells]
            free.sort(key=lambda at: (-sum(_adjacent(at, to) for to in partners), not min(rows) <= at[0] <= max(rows)))
            if free:
                cells[name] = free[0]
                break


def _adjacent(one: Cell, other: Cell) -> bool:
    """Whether a line between them passes no other cell."""
    return max(abs(one[0] - other[0]), abs(one[1] - other[1])) == 1


def _path(start: tuple[float, float], end: tuple[float, float]) -> str:
    (x1, y1), (x2, y2) = start, end
    if y1 == y2:
        half = NODE_WIDTH / 2 if x2 > x1 else -NODE_WIDTH / 2
        return f"M{x1 + half:g} {y1:g}H{x2 - half:g}"
    half, lean = NODE_HEIGHT / 2 if y2 > y1 else -NODE_HEIGHT / 2, (x2 - x1) / 5
    return f"M{x1 + lean:g} {y1 + half:g}L{x2 - lean:g} {y2 - half:g}"


def _wrapped(name: str) -> list[str]:
    lines = textwrap.wrap(name, 16 if name.isascii() else 8) or [""]
    return lines if len(lines) <= 2 else [lines[0], "…" + name[-15 if name.isascii() else -7 :]]
