"""One failure is reported many times over. The report that says whom it is about speaks for the others."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ops_rca.knowledge.weights import LIMITS
from ops_rca.model.finding import Finding
from ops_rca.reasoning.changes import strongest_tie
from ops_rca.signals.lines import thrown_in

if TYPE_CHECKING:
    from ops_rca.reasoning.case import Case

_PHRASE = 5  # words in a row that two programs do not share by chance
_WORD = re.compile(r"[A-Za-z][\w'-]*")
_FIELD = re.compile(r"\b\w+=[^\s\"]+")


def with_named_twins(findings: Sequence[Finding], case: "Case") -> list[Finding]:
    """A failed call that names nobody went to the one callee whose calls the observer reports failing from then on."""
    naming = [f for f in findings if f.significant and f.is_testimony and f.nature == "failure" and f.ended is None]
    of_a_call = case.roles.having("about_callee") | case.roles.having("calls")

    def about(line: Finding) -> Finding:
        is_a_call = line.says in ("denied", "timeout", "unreachable") or line.role in of_a_call
        if line.is_testimony or not line.is_line or line.nature != "failure" or not is_a_call:
            return line
        if line.other and (line.other in case.topology or strongest_tie(line.observer, [line], case)):
            return line  # the side is settled, or the unknown address may be its own new mistake
        twins = [f for f in naming if f.observer == line.observer and _begin_together(f, line)]
        lines = [f for f in twins if f.is_line and f.role == line.role and _are_as_many(f, line)]
        measures = [f for f in twins if f.source_kind == "metrics" and f.role in case.roles.having("calls")]
        named = {twin.entity for twin in lines or measures}
        return line.but(entity=named.pop(), other=None) if len(named) == 1 else line

    return [about(finding) for finding in findings]


def with_relayed_errors(findings: Sequence[Finding], case: "Case") -> list[Finding]:
    """An error that repeats the words of one further down was only handed up."""
    own = [f for f in findings if f.significant and f.is_line and f.flow == "trouble" and f.own]

    def is_handed_up(first: Finding, line: Finding) -> bool:
        # Both sides log a refusal, and a store logs what its clients ask wrongly.
        is_a_dispute = line.says == "denied" or (
            bool(case.directory.products_of(first.observer)) and first.role in case.roles.having("local")
        )
        is_echo = _begin_together(first, line) and not _phrases(first).isdisjoint(_phrases(line))
        return is_echo and (first.is_testimony or not is_a_dispute)

    def about(line: Finding) -> Finding:
        routes = case.topology.routes_from(line.observer)
        for first in own:
            if routes.get(first.observer, [])[1:] and is_handed_up(first, line):
                return line.but(entity=routes[first.observer][1], role="call_errors", own=False, says=None)
        return line

    return [about(finding) if finding in own else finding for finding in findings]


def with_library_errors(findings: Sequence[Finding], case: "Case") -> list[Finding]:
    """An exception from inside a server's client library is about that server, if it has a fault of its own."""
    local, alive = case.roles.having("local"), case.roles.of_being_up
    own = [f for f in findings if f.significant and f.severity >= LIMITS.grave and not f.is_testimony]
    faulty = sorted({f.entity for f in own if (f.own and f.role not in local) or (f.role in alive and not f.ended)})

    def about(line: Finding) -> Finding:
        if not line.is_line or line.role not in local or not line.own or line.is_testimony or not faulty:
            return line
        products = case.roles.products_quoted(thrown_in(case.template_of(line).lines[0].message))
        servers = [server for server in case.directory.serving(products, faulty) if server != line.observer]
        return line.but(entity=servers[0], role="call_errors", own=False) if len(servers) == 1 else line

    return [about(finding) for finding in findings]


def _begin_together(one: Finding, other: Finding) -> bool:
    apart = max(one.onset.start, other.onset.start) - min(one.onset.end, other.onset.end)
    return apart <= LIMITS.slack / LIMITS.fan_out


def _are_as_many(one: Finding, other: Finding) -> bool:
    return abs(one.level - other.level) <= LIMITS.faint * other.level


def _phrases(line: Finding) -> set[tuple[str, ...]]:
    """Of its cause alone, since services of one framework begin their errors alike."""
    words = _WORD.findall(_FIELD.sub(" ", line.name.rpartition(" … ")[2]))
    return {tuple(words[start : start + _PHRASE]) for start in range(len(words) - _PHRASE + 1)}
