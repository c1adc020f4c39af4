"""Lay the chain out on its part of the topology: the cause on top, the symptom at the bottom, three columns wide."""

import re
from dataclasses import dataclass
from itertools import count, pairwise

from ops_rca.model.report import Candidate, Report, RootCause

WIDTH, NODE_WIDTH = 372, 112
_COLUMN_STEP, _ROW_GAP, _MARGIN = 128, 30, 2
_LINE_HEIGHT, _MOST_LINES, _LEADS = 13, 8, 3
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
    node_height: float
    width: float = WIDTH
    node_width: float = NODE_WIDTH


def map_of(report: Report, stories: list[RootCause] | list[Candidate]) -> Map | None:
    if report.incident is None:
        return None
    leads = [one for one in report.candidates if one.status == "open" and report.verdict != "confirmed"][:_LEADS]
    routes = [
        route for story in (stories or [lead for lead in leads[:1] if lead.route])[:3] if (route := _route(story))
    ]
    start = report.incident.entity or next((candidate.entity for candidate in report.candidates), None)
    cells = _place_routes(routes or ([[start]] if start else []))
    roles = _roles(report, stories, leads)
    _place_neighbours(cells, report, roles)
    for lead in (lead for lead in leads if lead.entity not in cells):  # however far away it is
        cells[lead.entity] = _free_cell(max(cells.values())[0], cells)
    if len(cells) < 2:
        return None
    top = max(row for row, _ in cells.values())
    labels = {name: _wrapped(name) for name in cells}
    tall = 20 + _LINE_HEIGHT * max(2, *map(len, labels.values()))
    centres = {
        name: (WIDTH / 2 + column * _COLUMN_STEP, _MARGIN + tall / 2 + (top - row) * (tall + _ROW_GAP))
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
                Line(_path(centres[edge.source], centres[edge.target], tall), "inferred" if edge.inferred else "plain")
            )
    lines += [Line(_path(centres[cause], centres[effect], tall), "chain") for cause, effect in steps]
    nodes = [Node(name, labels[name], roles.get(name, ""), *centres[name]) for name in cells]
    return Map(nodes, lines, max(y for _, y in centres.values()) + tall / 2 + _MARGIN, tall)


def _route(story: RootCause | Candidate) -> list[str]:
    linked = [name for link in story.chain for name in (link.cause_entity, link.effect_entity) if name]
    return list(dict.fromkeys(story.route or [story.entity, *linked]))


def _roles(report: Report, stories: list[RootCause] | list[Candidate], leads: list[Candidate]) -> dict[str, str]:
    roles = {rival.entity: "ruled_out" for rival in report.ruled_out}
    names = {"refuted": "ruled_out", "symptom": "effect", "confirmed": "cause"}
    for status, role in names.items():
        roles |= {candidate.entity: role for candidate in report.candidates if candidate.status == status}
    if report.verdict != "confirmed":
        roles |= {unknown.entity: "unknown" for unknown in report.unknowns[:3] if unknown.entity}
    roles |= {lead.entity: "lead" for lead in leads}
    for story in stories:
        roles |= dict.fromkeys(story.route, "path")
        roles |= {name: "affected" for link in story.chain for name in (link.cause_entity, link.effect_entity)}
    if report.incident and report.incident.entity:
        roles[report.incident.entity] = "asked" if report.verdict == "no_incident" else "symptom"
    roles |= {lead.entity: "best_lead" for lead in leads[:1]}
    return roles | {story.entity: "cause" if report.verdict == "confirmed" else "suspect" for story in stories}


def _place_routes(routes: list[list[str]]) -> dict[str, Cell]:
    cells: dict[str, Cell] = {}
    for route in routes:
        row = -1
        for name in reversed(route):
            if name not in cells:
                cells[name] = _free_cell(row + 1, cells)
            row = cells[name][0]
    return cells


def _free_cell(lowest: int, cells: dict[str, Cell]) -> Cell:
    return next((row, column) for row in count(lowest) for column in (0, -1, 1) if (row, column) not in cells.values())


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


def _path(start: tuple[float, float], end: tuple[float, float], tall: float) -> str:
    (x1, y1), (x2, y2) = start, end
    if y1 == y2:
        half = NODE_WIDTH / 2 if x2 > x1 else -NODE_WIDTH / 2
        return f"M{x1 + half:g} {y1:g}H{x2 - half:g}"
    half, lean = tall / 2 if y2 > y1 else -tall / 2, (x2 - x1) / 5
    return f"M{x1 + lean:g} {y1 + half:g}L{x2 - lean:g} {y2 - half:g}"


def _wrapped(name: str) -> list[str]:
    """Whole, since names that are cut to the same beginning cannot be told apart."""
    width = 16 if name.isascii() else 8
    lines = [""]
    for part in re.findall(rf"[^-_./: ]{{1,{width - 1}}}[-_./: ]?|.", name):
        lines[-1:] = [lines[-1] + part] if len(lines[-1] + part) <= width else [lines[-1], part]
    return lines if len(lines) <= _MOST_LINES else [*lines[: _MOST_LINES - 4], "…", *lines[-3:]]
