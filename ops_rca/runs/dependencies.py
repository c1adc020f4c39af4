"""The information dependency graph: a node is what one step contributed, and an edge is a later step's use of it."""

from dataclasses import dataclass, field

import networkx as nx

from ops_rca.reasoning.graph import propagation_path
from ops_rca.runs.run import Run
from ops_rca.runs.values import Figure, Subject, figures, names, operands

# Edge costs: a path should follow values that the answer rests on, and their use rather than their mention.
_TOOL, _USE, _MENTION, _SIDE_ROUTE = 1, 4, 8, 20


@dataclass(slots=True)
class Piece:
    """The information in one step. A value is a distinctive number or name, or a small number with its subject."""

    figures: list[tuple[Figure, Subject]]
    values: set[str]
    sources: dict[str, int] = field(default_factory=dict)  # the step that each reused value was taken from
    live: set[str] = field(default_factory=set)  # the values that reach the answer, as they are or through calculation


@dataclass(frozen=True)
class Dependencies:
    run: Run
    pieces: list[Piece]
    graph: "nx.DiGraph[int]"
    answer: int

    def path(self, step: int) -> list[int]:
        return propagation_path(self.graph, step, self.answer)


def value_of(figure: Figure, subject: Subject) -> str:
    return figure.token if figure.distinctive else f"{' '.join(subject)} {figure.token}"


def _answer_step(run: Run) -> int:
    """The last thing of substance that an agent said; a bare sign-off is not the answer."""
    for index in reversed(range(len(run.steps))):
        step = run.steps[index]
        if step.role == "assistant" and (len(step.text) > 20 or any(map(str.isdigit, step.text))):
            return index
    return len(run.steps) - 1


def _pieces(run: Run) -> list[Piece]:
    written = [list(figures(step.content)) for step in run.steps]
    # Tools and calls name things more exactly than prose does, so their names are the ones to look for in it.
    exact = (found for step, found in zip(run.steps, written, strict=True) if step.role == "tool" or step.calls)
    known = {figure.label for found in exact for figure in found if figure.label}
    holder: dict[str, int] = {}
    pieces = []
    for index, step in enumerate(run.steps):
        is_tool = step.role == "tool"
        stated = [(figure, figure.label if is_tool else figure.subject(known)) for figure in written[index]]
        known.update(subject for _, subject in stated if subject)
        values = {value_of(figure, subject) for figure, subject in stated if figure.distinctive or subject}
        piece = Piece(stated, values | names(step.content))
        if not is_tool:  # a tool observes for itself, even if someone said the same before
            piece.sources = {value: holder[value] for value in sorted(piece.values) if value in holder}
        # A call's arguments go to the tool, so later steps read a value from where it was last said.
        holder.update(dict.fromkeys(piece.values - piece.sources.keys() if step.calls else piece.values, index))
        pieces.append(piece)
    return pieces


def caller_of(run: Run, index: int) -> int | None:
    """The step that a tool result answers: by its id, or else the agent's message before it, such as a script."""
    step = run.steps[index]
    if step.answers is None and step.role == "tool" and index and run.steps[index - 1].role == "assistant":
        return index - 1
    return step.answers


def _walk_back(found: Dependencies) -> None:
    """Mark the values that the answer rests on, and make their edges the cheap ones."""
    pieces, steps = found.pieces, found.run.steps
    pieces[found.answer].live |= pieces[found.answer].values
    for index in range(found.answer, -1, -1):
        piece = pieces[index]
        if piece.live and (caller := caller_of(found.run, index)) is not None:
            pieces[caller].live |= pieces[caller].values
            found.graph.edges[caller, index]["weight"] = _TOOL
        subjects = dict(piece.figures)
        for figure, subject in reversed(piece.figures if steps[index].role == "assistant" else []):
            if (value := value_of(figure, subject)) in piece.live and value not in piece.sources:
                piece.live.update(value_of(other, subjects[other]) for other in operands(figure, subjects))
        for value in piece.live & piece.sources.keys():
            source = piece.sources[value]
            pieces[source].live.add(value)
            cost = _TOOL if steps[source].role == "tool" else _USE if steps[index].calls else _MENTION
            found.graph.edges[source, index]["weight"] = cost


def build_dependencies(run: Run) -> Dependencies:
    pieces = _pieces(run)
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(range(len(pieces)))
    for index, (step, piece) in enumerate(zip(run.steps, pieces, strict=True)):
        caller = caller_of(run, index)
        before = index - 1
        if step.role == "assistant" and index and run.steps[before].role == "tool":
            graph.add_edge(before, index, via="result", weight=_SIDE_ROUTE)
        graph.add_edges_from(((source, index) for source in piece.sources.values()), via="value", weight=_SIDE_ROUTE)
        graph.add_edges_from(((source, index) for source in step.cites), via="citation", weight=_MENTION)
        if caller is not None:
            graph.add_edge(caller, index, via="call", weight=_SIDE_ROUTE)
    found = Dependencies(run, pieces, graph, _answer_step(run))
    _walk_back(found)
    return found
