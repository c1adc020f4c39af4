"""The one place where secrets and personal data become stable pseudonyms, such as `[secret-1a2b3c]`."""

import hmac
import json
import os
import re
import secrets
import shlex
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache
from itertools import repeat
from pathlib import Path
from typing import Any

from pydantic import BaseModel, SecretStr

from ops_rca.agent import strings
from ops_rca.agent.sensitive import RULES, SensitivePart, found_in
from ops_rca.agent.sensitive.documents import rewritten
from ops_rca.agent.sensitive.values import is_generated, is_secret
from ops_rca.agent.settings import LoopSettings, Redaction
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.query import Query
from ops_rca_connectors.reading import Reading, TimeSeries
from ops_rca_connectors.secrecy import WITHHELD, Secrecy, digest_of, secrecy

_PSEUDONYM = r"\[[a-z]+-[0-9a-f]{6}\]"
PSEUDONYM = re.compile(f"({_PSEUDONYM})")
SHORTEST_SECRET = 6
# The free text of a reading. Every other string is a name, which joins sources and so loses only what is surely secret.
_FREE_TEXT = frozenset(
    {"reason", "native", "link", "message", "summary", "diff", "error", "text", "under", "peer", "replica"}
    | {"host", "address", "external_name", "path", "image"}
)
_LOGIN_IN_LINK = re.compile(rf"(?<=://)[^/@\s]*?{_PSEUDONYM}@|(?<=[?&])[\w.-]+={_PSEUDONYM}(?:&|$)")

Entry = tuple[str, str]  # the name under which a string stands, which may be empty, and the string


class Redactor:
    """Redacting twice changes nothing more."""

    def __init__(self, options: Redaction, data_dir: Path, known_secrets: Iterable[str] = ()) -> None:
        self._options, self._data_dir = options, data_dir
        self._rules = [rule for rule in RULES if rule.kind in options.kinds]
        self._known = {one for one in known_secrets if len(one) >= SHORTEST_SECRET}
        self._real_names: dict[str, str] = {}
        for name, pattern in options.patterns.items():
            _find_all(name, pattern, [""])

    @classmethod
    def of(cls, settings: LoopSettings | None = None) -> "Redactor":
        settings = settings or LoopSettings()
        return cls(settings.redaction, settings.data_dir, _secrets_in(settings))

    def text(self, text: str) -> str:
        return self.texts([text])[0]

    def texts(self, texts: Sequence[str]) -> list[str]:
        changed = self._changes({("", text) for text in texts})
        return [changed.get(("", text), text) for text in texts]

    def data(self, value: Any) -> Any:
        """Redact every string in a JSON value. A key counts as context, so `{"password": "x"}` is caught."""
        entries: set[Entry] = set()
        rewritten(value, lambda key, text: entries.add((key, text)))
        names = {entry for entry in entries if entry[0] in ("entity", "entities")}
        changed = self._changes(entries - names, {name for _, name in names}) | self._name_changes(names)
        return rewritten(value, lambda key, text: changed.get((key, text))) if changed else value

    def reading(self, reading: Reading) -> Reading:
        texts: set[Entry] = set()
        names: set[Entry] = set()
        entities = {*getattr(reading.query, "entities", ())}

        def is_text(field: str) -> bool:
            is_own = (field == "labels" and not reading.clusters) or (field == "name" and bool(reading.traces))
            return is_own or field in _FREE_TEXT

        def note(field: str, column: list[str], keys: Sequence[str] | None) -> None:
            entries = zip(keys, column, strict=True) if keys else zip(repeat(""), set(column))
            (texts if is_text(field) else names).update(entries)
            entities.update(column if field in ("entity", "entities") else ())

        def change(field: str, column: list[str], keys: Sequence[str] | None) -> list[Any] | None:
            changes = new_texts if is_text(field) else new_names
            new: list[Any] = list(map(changes.get, zip(keys or repeat(""), column, strict=False), column))
            if new != column and field == "link":
                return [link if link is old else _without_login(link) for link, old in zip(new, column, strict=True)]
            return new if new != column else None

        strings.changed([reading], note)
        new_texts, new_names = self._changes(texts, entities), self._name_changes(names)
        if not (result := (new_texts or new_names) and strings.changed([reading], change)):
            return reading
        clean: Reading = result[0]
        return clean.model_copy(update={"series": self._with_clean_queries(reading.series, clean.series)})

    def as_sources_know_it(self, query: Query) -> Query:
        """An entity may be named by a URL with a login. The run knows it without, and its source only with."""

        def change(field: str, column: list[str], _: object) -> list[str] | None:
            return [self._real_names.get(text, text) for text in column]

        return (strings.changed([query], change) or [query])[0] if self._real_names else query

    def _with_clean_queries(self, before: Sequence[TimeSeries], after: Sequence[TimeSeries]) -> tuple[TimeSeries, ...]:
        """A series' query repeats its labels' values, and not always beside the names that gave them away."""
        natives = {}
        for index, (old, new) in enumerate(zip(before, after, strict=True)):
            if old.labels is not new.labels:
                natives[index] = _with_labels(old.native, old.labels, new.labels)
        series = list(after)
        for index, native in zip(natives, self.texts(list(natives.values())), strict=True):
            series[index] = series[index].model_copy(update={"native": native, "link": None})
        return tuple(series)

    def _name_changes(self, entries: Collection[Entry]) -> dict[Entry, str]:
        """What becomes of a name depends on nothing else in the reading, so it is the same in all of them."""
        rules = [rule for rule in self._rules if rule.kind == "secret"]
        readable = {name: _encodable(name) for _, name in entries}
        found = found_in(list(set(readable.values())), rules)
        changed = {}
        for key, name in entries:
            if places := self._as_a_whole(key, readable[name]) or found.get(readable[name]):
                changed[key, name] = self._hidden(readable[name], places)
                self._real_names[changed[key, name]] = name
        return {entry: name for entry, name in changed.items() if name != entry[1]}

    def _changes(self, entries: Collection[Entry], entities: Collection[str] = ()) -> dict[Entry, str]:
        """The redacted form of each entry that has something to hide."""
        readable = {text: _encodable(text) for _, text in entries if text}
        distinct = list(set(readable.values()))
        found = found_in(distinct, self._rules)
        whole = {
            (key, text): places for key, text in entries if key and (places := self._as_a_whole(key, _encodable(text)))
        }
        # A secret that one text gives away is hidden in the others too, where nothing may mark it.
        told = {one.value for places in (*found.values(), *whole.values()) for one in places if one.kind == "secret"}
        names = "\n".join(entities)
        repeated = {value for value in told if is_generated(value) and value not in names}
        for text, place in self._literals(distinct, self._known | repeated):
            found.setdefault(text, []).append(place)
        hidden = {text: self._hidden(text, places, entities) for text, places in found.items()}
        new = {text: hidden.get(same, same) for text, same in readable.items() if same in hidden or same is not text}
        changed = {(key, text): new[text] for key, text in entries if text in new} if new else {}
        changed |= {entry: self._hidden(readable[entry[1]], places, entities) for entry, places in whole.items()}
        return {entry: text for entry, text in changed.items() if text != entry[1]}

    def _literals(self, texts: list[str], known: Collection[str]) -> Iterator[tuple[str, SensitivePart]]:
        """Known secrets, what connectors withheld, and the matches of the user's patterns."""
        for text in (text for text in texts if "[secret:" in text or "[value:" in text):
            yield from ((text, SensitivePart(*mark.span(), mark[1], mark[0])) for mark in WITHHELD.finditer(text))
        if known and texts:
            yield from _occurrences(texts, known, "secret")
        for name, pattern in self._options.patterns.items():
            for text, values in zip(texts, _find_all(name, pattern, texts), strict=True):
                at = 0
                for value in filter(None, values):
                    at = text.index(value, at) + len(value)
                    yield text, SensitivePart(at - len(value), at, name, value)

    def _as_a_whole(self, key: str, text: str) -> list[SensitivePart]:
        """What the key says of the value, as in `{"password": "x"}` or `{"imsi": "26201..."}`."""
        if not key or not text:
            return []
        if "secret" in self._options.kinds and secrecy(key):
            scheme, _, token = text.partition(" ")
            value = token if token and scheme.lower() in ("bearer", "basic", "token", "apikey") else text
            if is_secret(value, key if value is text else "token"):
                return [SensitivePart(len(text) - len(value), len(text), "secret", value)]
        if len(text) > 4096 or not _may_tell(key):
            return []
        lead = len(key) + 1
        places = found_in([f"{key}={text}"], self._rules).get(f"{key}={text}", ())
        return [one._replace(start=one.start - lead, end=one.end - lead) for one in places if one.start >= lead]

    def _hidden(self, text: str, places: Iterable[SensitivePart], entities: Collection[str] = ()) -> str:
        """Where places overlap, secrets become one, and an address such as `password@host` gives way to them."""
        taken = bytearray(len(text))
        for done in PSEUDONYM.finditer(text):
            taken[done.start() : done.end()] = b"\1" * len(done[0])
        chosen: list[SensitivePart] = []
        # Of two readings of one place, the shorter value is that with its escapes undone.
        for one in sorted(
            places, key=lambda one: (one.kind not in ("secret", "value"), one.start, -one.end, len(one.value))
        ):
            if self._is_kept(one, entities):
                continue
            if 1 not in taken[one.start : one.end]:
                chosen.append(one)
            elif chosen and one.kind == "secret" and one.start < chosen[-1].end < one.end:
                chosen[-1] = chosen[-1]._replace(end=one.end, value=text[chosen[-1].start : one.end])
            else:
                continue
            taken[one.start : one.end] = b"\1" * (one.end - one.start)
        pieces, at = [], 0
        for one in sorted(chosen):
            pieces += [text[at : one.start], self._pseudonym(one)]
            at = one.end
        return "".join([*pieces, text[at:]])

    def _is_kept(self, found: SensitivePart, entities: Collection[str]) -> bool:
        if found.start == found.end or (found.kind != "secret" and found.value in entities):
            return True
        return not WITHHELD.match(found.value) and any(fnmatchcase(found.value, one) for one in self._options.keep)

    def _pseudonym(self, found: SensitivePart) -> str:
        kind, value = found.kind, found.value
        if mark := WITHHELD.fullmatch(value):
            kind, value = mark.groups()
        elif kind == "secret":
            value = digest_of(value)  # as a connector hands on what it withholds
        return f"[{kind}-{hmac.digest(_key(self._data_dir), value.encode(), 'sha256')[:3].hex()}]"


@cache
def _key(data_dir: Path) -> bytes:
    """A private key, without which a pseudonym could be undone by trying likely passwords, or every phone number."""
    path, fresh = data_dir / "pseudonym.key", secrets.token_bytes(32)
    with suppress(OSError):
        if not path.exists():
            data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=data_dir) as file:
                file.write(fresh)
                file.flush()
                os.link(file.name, path)  # fails if another process was first
    with suppress(OSError):
        return path.read_bytes() or fresh
    return fresh


_may_tell = re.compile(r"(?i)cookie|imsi|supi|imei|phone|mobile|msisdn|tel|call|user|customer|[^\x00-\x7f]").search


def _without_login(link: str) -> str | None:
    """With a pseudonym anywhere else, the link would lead nowhere."""
    bare = _LOGIN_IN_LINK.sub("", link).rstrip("?&")
    return None if PSEUDONYM.search(bare) else bare


def _with_labels(native: str, old: Mapping[str, str], new: Mapping[str, str]) -> str:
    """In PromQL a value is quoted as in JSON, and for a file as in a shell. A plug-in may write it in any way."""
    for key in sorted((key for key in old if old[key] != new[key]), key=lambda key: -len(old[key])):
        for spelt in (lambda text: json.dumps(text, ensure_ascii=False), shlex.quote, str):
            alone = rf"(?<![\w\[-]){re.escape(spelt(old[key]))}(?![\w=\]])"
            native = re.sub(alone, spelt(new[key]).replace("\\", r"\\"), native)
    return native


def _encodable(text: str) -> str:
    """Without the lone surrogates that JSON and command lines can bring, and that nothing downstream can write."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _occurrences(texts: list[str], values: Collection[str], kind: str) -> Iterator[tuple[str, SensitivePart]]:
    """In one pass, however many values there are."""
    import polars as pl

    column, patterns = pl.Series(texts, dtype=pl.String), sorted(map(_encodable, values), key=len, reverse=True)
    column = column.filter(column.str.contains_any(patterns))
    for text, found in zip(column, column.str.extract_many(patterns, leftmost=True).to_list(), strict=True):
        at = 0
        for value in found:
            at = text.index(value, at) + len(value)
            yield text, SensitivePart(at - len(value), at, kind, value)


def _find_all(name: str, pattern: str, texts: list[str]) -> list[list[str]]:
    """Users' patterns run in polars, whose regular expressions never backtrack."""
    import polars as pl

    try:
        found: list[list[str]] = pl.Series(texts, dtype=pl.String).str.extract_all(pattern).to_list()
    except pl.exceptions.PolarsError as error:
        cause = next((line for line in str(error).splitlines() if line.startswith("error:")), str(error).split("\n")[0])
        raise InputError(
            f"redaction.patterns.{name} is not a usable pattern: {cause.removeprefix('error: ')}"
        ) from None
    return found


def _secrets_in(value: object, name: str = "") -> Iterator[str]:
    """The credentials that the settings hold, a plug-in's among them, which a server may echo in an error."""
    if isinstance(value, SecretStr):
        yield value.get_secret_value()
    elif isinstance(value, str) and secrecy(name) >= Secrecy.KEY:
        yield value
    elif isinstance(value, BaseModel | Mapping):
        for key, item in (value if isinstance(value, Mapping) else vars(value)).items():
            yield from _secrets_in(item, str(key))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _secrets_in(item)
