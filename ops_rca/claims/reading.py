"""Read a claim, in English or Chinese, as assertions that checks can decide. What is not understood is not guessed."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ops_rca.claims import grammar
from ops_rca.claims.vocabulary import Topic, kinds, pattern
from ops_rca.config.request import named_entities
from ops_rca_connectors.templates import PORT_NAME

_FIRST_MARK = 0xE000  # while a sentence is read, each entity's name is one private-use character
_MARK = "[\ue000-\uf8ff]"
_TAKEN = "\0"
_CHANGES = ("deploy", "change")


@dataclass(frozen=True)
class Place:
    entities: tuple[str, ...] = ()  # two for the ends of a link
    kind: str | None = None
    stranger: str | None = None  # what looks like a name, and is no entity's
    port: str | None = None
    is_target: bool = False  # as in "a storm against X"

    @property
    def is_anywhere(self) -> bool:
        return not (self.entities or self.kind or self.stranger)


@dataclass(frozen=True)
class Assertion:
    topic: Topic | None  # None: the place is blamed, with no word on how
    place: Place = Place()
    denied: bool = False
    about_cause: bool = False  # a denial then says "not the cause", and else "not so"


@dataclass
class Claim:
    assertions: list[Assertion] = field(default_factory=list)
    any_of: bool = False
    effects: list[Assertion] = field(default_factory=list)  # what the cause is said to have led to
    by_model: bool = False


@dataclass(frozen=True)
class _Span:
    start: int
    end: int

    def distance(self, other: "_Span") -> int:
        return max(self.start - other.end, other.start - self.end, 0)


def read_claim(
    text: str, topics: Sequence[Topic], entities: Collection[str], aliases: Mapping[str, str] | None = None
) -> Claim:
    words, names = _marked(_normal(text), entities, aliases or {})
    claim, reader = Claim(), _ClauseReader(topics, names, entities)
    for sentence in grammar.sentences(words):
        blamed, is_causal, denied = grammar.cause_in(sentence)
        found = _with_headings([one for clause in grammar.clauses(blamed) for one in reader.read(clause)])
        told = grammar.clauses(grammar.effect_in(sentence, blamed)) if is_causal and blamed else []
        effects = [one for clause in told for one in reader.read(clause)]
        if not found and not sentence.startswith(blamed) and any(one.topic and not one.topic.plain for one in effects):
            return Claim()  # it puts a fault down to something that is not understood, whatever else it says
        if is_causal:
            found = [replace(one, denied=one.denied != denied, about_cause=True) for one in found]
        claim.assertions += [one for one in found if one not in claim.assertions]
        claim.any_of |= len(found) > 1 and grammar.offers_a_choice(blamed)
        claim.effects += [one for one in effects if not one.denied and not denied and one not in claim.effects]
    return claim


def _with_headings(assertions: list[Assertion]) -> list[Assertion]:
    """In "checkout: retry storm", the name says where, and is not blamed apart."""
    if len(assertions) < 2 or assertions[0].topic or assertions[0].denied or not assertions[1].topic:
        return assertions
    heading, first, *rest = assertions
    if first.denied or (first.topic and first.topic.name == "network"):
        return assertions
    return [replace(first, place=heading.place) if first.place.is_anywhere else first, *rest]


def _normal(text: str) -> str:
    words = unicodedata.normalize("NFKC", text).lower().replace("’", "'")
    return re.sub(rf"[^\S\n]+|[`*\"“”「」\0]|{_MARK}", " ", words).replace("  ", " ")


def _marked(words: str, entities: Collection[str], aliases: Mapping[str, str]) -> tuple[str, list[str]]:
    meanings = {**{entity: entity for entity in entities}, **aliases}
    names: list[str] = []
    for name in sorted(named_entities(words, meanings), key=len, reverse=True):
        if name.lower() in ("cache", "dns", "queue", "network"):  # the topics need these words; kinds find the entity
            continue
        spelled = "[-_ ]".join(map(re.escape, re.findall(r"[^-_ ]+", name.lower())))
        before, after = (r"(?<![a-z0-9])" * name[0].isascii(), r"(?![a-z0-9])" * name[-1].isascii())
        as_a_verb = r"(?! (that|the|an?) )" if name.isalpha() else ""  # "monitoring reports that"
        words = re.sub(before + spelled + after + as_a_verb, chr(_FIRST_MARK + len(names)), words)
        names.append(meanings[name])
    return words, names


class _ClauseReader:
    def __init__(self, topics: Sequence[Topic], names: Sequence[str], entities: Collection[str]) -> None:
        self._topics, self._names, self._entities = topics, names, entities

    def read(self, clause: str) -> list[Assertion]:
        clause = grammar.without_preamble(clause)
        if grammar.is_advice(clause):
            return []
        topics, rest = self._topics_in(clause)
        places, rest = self._places_in(clause, rest)
        port = re.search(rf"(?<![a-z0-9-]){PORT_NAME}(?![a-z0-9])", clause)
        denied, about_cause = grammar.denies(rest), grammar.speaks_of_cause(clause)
        if not topics:
            if not places or not grammar.only_blames(rest.replace(port[0], "") if port else rest):
                return []
            place = replace(places[0][1], port=port and port[0])
            return [Assertion(None, place, denied, about_cause or not grammar.clears(rest))]
        assertions = []
        for span, topic in topics:
            # "the database" in "X's database pool" is nearer than X, and what comes before wins a tie.
            near = sorted(places, key=lambda pair: (pair[1].is_target, span.distance(pair[0]), pair[0].start))
            if topic.of_client:  # "the database password of X" is X's
                near.sort(key=lambda pair: (pair[1].is_target, not pair[1].entities, pair[0].start))
            place = replace(near[0][1] if near else Place(), port=port and port[0])
            if topic.name == "network" and place.kind == "router":
                place = Place()
            assertions.append(Assertion(topic, place, denied, about_cause or topic.name in (*_CHANGES, "network")))
        return assertions

    def _topics_in(self, clause: str) -> tuple[list[tuple[_Span, Topic]], str]:
        found: list[tuple[_Span, Topic]] = []
        for topic in self._topics:
            hits = list(pattern(topic.says).finditer(clause))
            found += [(_Span(*hit.span()), topic) for hit in hits[:1]]
            for hit in hits:
                clause = _without(clause, hit)
        faults = [pair for pair in found if not pair[1].plain and pair[1].name != "change"]
        changes = [pair for pair in found if pair[1].name == "change"]
        network = [pair for pair in found if pair[1].name == "network"]
        return sorted(faults or changes or network or found, key=lambda pair: pair[0].start), clause

    def _places_in(self, clause: str, rest: str) -> tuple[list[tuple[_Span, Place]], str]:
        found = list(self._named(clause))
        for name, kind in kinds().items():
            for hit in pattern(kind.says).finditer(clause):
                found.append((_Span(*hit.span()), Place(kind=name)))
        # Of "the consumer X" or "the postgres database", the more exact word is kept.
        found = [pair for pair in found if not any(_is_vaguer(pair, other) for other in found)] + [
            (span, Place()) for span, _ in found
        ]
        for span, _ in found:
            rest = rest[: span.start] + _TAKEN * (span.end - span.start) + rest[span.end :]
        found = [pair for pair in found if not pair[1].is_anywhere]
        for hit in grammar.possible_names(rest):
            meant = [e for e in self._entities if re.match(rf"{re.escape(hit['name'])}[-_.]", e.lower())]
            if len(meant) == 1 or not any(place.entities for _, place in found):
                place = Place(entities=(meant[0],)) if len(meant) == 1 else Place(stranger=hit["name"])
                if place.entities or not found or not hit["name"].isalpha():
                    found = [pair for pair in found if pair[0].distance(_Span(*hit.span("name"))) > 1]
                    found.append((_Span(*hit.span("name")), place))
                    rest = rest.replace(hit["name"], _TAKEN * len(hit["name"]))
        aimed = [(span, replace(place, is_target=grammar.aims_at(clause[: span.start]))) for span, place in found]
        return sorted(aimed, key=lambda pair: pair[0].start), rest

    def _named(self, clause: str) -> Iterator[tuple[_Span, Place]]:
        for hit in re.finditer(rf"{_MARK}(?: ?(?:{grammar.LINKED}) ?{_MARK})?", clause):
            marks = re.findall(_MARK, hit[0])
            yield _Span(*hit.span()), Place(entities=tuple(self._names[ord(mark) - _FIRST_MARK] for mark in marks))


def _is_vaguer(one: tuple[_Span, Place], other: tuple[_Span, Place]) -> bool:
    (span, place), (other_span, other_place) = one, other
    if not place.kind or one is other or span.distance(other_span) > 2:
        return False
    if other_place.entities:
        is_owner = other_span.end < span.start - 1 or place.kind in ("database", "cache", "dependency")
        return not is_owner or span.start < other_span.start  # "X's database" is not X
    is_inside = other_span.start <= span.start and span.end <= other_span.end
    return is_inside or other_place.kind in kinds()[place.kind].products


def _without(clause: str, hit: re.Match[str]) -> str:
    """Blank what a topic matched. A denial inside it, as in "connections are not exhausted", stays readable."""
    kept = grammar.inner_denial(hit[0])
    return clause[: hit.start()] + kept.ljust(len(hit[0]), _TAKEN) + clause[hit.end() :]
