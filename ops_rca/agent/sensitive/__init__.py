"""What counts as a secret or as personal data, and where in a text it is. No text takes more than linear time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ops_rca.agent.sensitive import addresses, blocks, commands, devices, named, personal, tokens
from ops_rca.agent.sensitive.escapes import views
from ops_rca.agent.sensitive.rule import Rule, compiled

RULES = tuple(rule for part in (named, blocks, addresses, commands, devices, tokens, personal) for rule in part.RULES)
FEW = 8  # from this many texts on, polars picks out those that need a closer look


class Found(NamedTuple):
    start: int
    end: int
    kind: str
    value: str  # with its escapes undone, so that it has one pseudonym however it is written


def found_in(texts: Sequence[str], rules: Sequence[Rule]) -> dict[str, list[Found]]:
    """For each text that has anything to hide. The places may overlap."""
    found = {text: list(_found(text, hinted)) for text, hinted in _hinted(texts, rules).items()}
    return {text: places for text, places in found.items() if places}


def _found(text: str, rules: Sequence[Rule]) -> Iterator[Found]:
    for view, back in views(text):
        for rule in rules:
            for find in rule.finders:
                yield from (Found(back(start), back(end), rule.kind, view[start:end]) for start, end in find(view))


def _hinted(texts: Sequence[str], rules: Sequence[Rule]) -> dict[str, list[Rule]]:
    """The rules that may find something in each text. The hints run in polars, which never backtracks."""
    if len(texts) < FEW and sum(map(len, texts)) < 2000:
        return {text: [rule for rule in rules if compiled(f"(?i){rule.hint}").search(text)] for text in texts}
    import polars as pl

    hinted: dict[str, list[Rule]] = {}
    column = pl.Series(texts, dtype=pl.String)
    column = column.filter(column.str.contains("(?i)" + "|".join(rule.hint for rule in rules)))
    for rule in rules if len(column) else ():
        for text in column.filter(column.str.contains(f"(?i){rule.hint}")).to_list():
            hinted.setdefault(text, []).append(rule)
    return hinted
