"""What counts as a secret or as personal data, and where in a text it is. No text takes more than linear time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ops_rca.agent.sensitive import addresses, blocks, commands, devices, named, personal, tokens
from ops_rca.agent.sensitive.escapes import views
from ops_rca.agent.sensitive.rule import Rule, compiled

RULES = tuple(rule for part in (named, blocks, addresses, commands, devices, tokens, personal) for rule in part.RULES)
MANY_CHARS = 4_000  # from this much text on, polars picks out those that need a closer look


class SensitivePart(NamedTuple):
    start: int
    end: int
    kind: str
    value: str  # with its escapes undone, so that it has one pseudonym however it is written


def found_in(texts: Sequence[str], rules: Sequence[Rule]) -> dict[str, list[SensitivePart]]:
    """For each text that has anything to hide. The places may overlap."""
    found = {text: list(_found(text, hinted)) for text, hinted in _hinted(texts, rules).items()}
    return {text: places for text, places in found.items() if places}


def _found(text: str, rules: Sequence[Rule]) -> Iterator[SensitivePart]:
    for view, back in views(text):
        for rule in rules:
            for find in rule.finders:
                yield from (
                    SensitivePart(back(start), back(end), rule.kind, view[start:end]) for start, end in find(view)
                )


def _hinted(texts: Sequence[str], rules: Sequence[Rule]) -> dict[str, list[Rule]]:
    """The rules that may find something in each text."""
    if sum(map(len, texts)) >= MANY_CHARS and rules:
        texts = _telling(texts, rules)
    hinted: dict[str, list[Rule]] = {}
    lowered = [text.lower() for text in texts]
    everything = "\n".join(lowered)
    for rule in rules:
        words = [word for word in rule.words.split("|") if word and word in everything]
        chosen = {text for word in words for text, low in zip(texts, lowered, strict=True) if word in low}
        for text in chosen.union(filter(compiled(rule.shape).search, texts) if rule.shape else ()):
            hinted.setdefault(text, []).append(rule)
    return hinted


def _telling(texts: Sequence[str], rules: Sequence[Rule]) -> list[str]:
    import polars as pl

    words = [word for rule in rules for word in rule.words.split("|") if word]
    is_telling = pl.col("text").str.contains_any(words, ascii_case_insensitive=True)
    for_shapes = "|".join(rule.shape for rule in rules if rule.shape)
    is_telling |= pl.col("text").str.contains(for_shapes) if for_shapes else False
    return pl.DataFrame({"text": texts}, {"text": pl.String}).filter(is_telling).to_series().to_list()
