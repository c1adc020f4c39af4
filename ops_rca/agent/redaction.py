"""Replace secrets and personal data with stable pseudonyms, such as `[email-1a2b3c]`."""

import hmac
import operator
import os
import re
import secrets
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache, partial
from itertools import compress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote_plus

from pydantic import BaseModel, SecretStr

from ops_rca.agent.sensitive import RULES, Rule
from ops_rca.agent.settings import LoopSettings, Redaction
from ops_rca.model.incident import Incident
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.reading import Reading
from ops_rca_connectors.traces.model import Trace

Model = TypeVar("Model", bound=BaseModel)

PSEUDONYM = re.compile(r"(\[[a-z]+-[0-9a-f]{6}\])")
FEW = 8  # from this many texts on, polars picks out those that need a closer look
BATCH = 200  # from this many of those on, it picks for each rule
SHORTEST_SECRET = 6
_TEXT_FIELDS = {
    "gaps": ("reason", "source"),
    "addresses": ("host",),
    "series": ("native",),
    "lines": ("message",),
    "counts": ("native",),
    "changes": ("summary", "diff", "native"),
}
# The free text in a state, at any depth. Names, labels and a device's addresses join its parts, and stay.
_STATE_FIELDS = {
    "clusters": frozenset({"message", "host", "address", "external_name", "path", "image"}),
    "devices": frozenset({"text", "under"}),
}
_SPAN_FIELDS = ("name", "peer", "replica", "error")
_WITHOUT_TEXT = frozenset({"labels", "routes", "requests", "limits"})


class Redactor:
    """Redacting twice changes nothing more. Entity names are never changed, since they join the sources."""

    def __init__(self, options: Redaction, data_dir: Path, known_secrets: Iterable[str] = ()) -> None:
        self._options, self._data_dir = options, data_dir
        self._rules = [rule for rule in RULES if rule.kind in options.kinds]
        self._known = sorted({one for one in known_secrets if len(one) >= SHORTEST_SECRET}, key=lambda s: (-len(s), s))
        for name, pattern in options.patterns.items():
            _find_all(name, pattern, [""])

    @classmethod
    def of(cls, settings: LoopSettings | None = None) -> "Redactor":
        settings = settings or LoopSettings()
        return cls(settings.redaction, settings.data_dir, _secrets_in(settings))

    def text(self, text: str) -> str:
        return self.texts([text])[0]

    def texts(self, texts: Sequence[str]) -> list[str]:
        changed = self._changes(texts)
        return [changed.get(text, text) for text in texts]

    def data(self, value: Any) -> Any:
        """Redact every string in a JSON value. A key counts as context, so `{"password": "x"}` is caught."""
        found = list(_leaves(value, ""))
        entities = {text for key, text in found if key in ("entity", "entities")}
        changed = self._changes_in_context(found, entities)
        return _replaced(value, "", changed) if changed else value

    def incident(self, incident: Incident) -> Incident:
        return Incident.model_validate(self.data(incident.model_dump()))

    def reading(self, reading: Reading) -> Reading:
        for part, fields in _STATE_FIELDS.items():
            if state := getattr(reading, part):
                found: list[str] = []
                _rewritten(state, fields, partial(_noted, found))
                if hidden := self._changes(found, set(reading.entities)):
                    reading = reading.model_copy(update={part: _rewritten(state, fields, hidden.get)})
        return self._telemetry(self._traces(reading) if reading.traces else reading)

    def _traces(self, reading: Reading) -> Reading:
        """Not as a state is: there are tens of thousands of spans, and few different texts."""
        texts_of = operator.attrgetter(*_SPAN_FIELDS)
        distinct = {texts_of(span) for trace in reading.traces for span in trace.spans}
        if not (hidden := self._changes({text for texts in distinct for text in texts}, set(reading.entities))):
            return reading
        updates = {
            texts: {name: hidden[text] for name, text in zip(_SPAN_FIELDS, texts, strict=True) if text in hidden}
            for texts in distinct
        }

        def clean(trace: Trace) -> Trace:
            spans = (one.model_copy(update=new) if (new := updates[texts_of(one)]) else one for one in trace.spans)
            return trace.model_copy(update={"spans": tuple(spans)})

        return reading.model_copy(update={"traces": tuple(map(clean, reading.traces))})

    def _telemetry(self, reading: Reading) -> Reading:
        parts = {name: getattr(reading, name) for name in _TEXT_FIELDS}
        texts = [getattr(item, field) for name, part in parts.items() for item in part for field in _TEXT_FIELDS[name]]
        links = {item.link for name in ("series", "counts", "changes") for item in parts[name] if item.link}
        decoded = {link: unquote_plus(link) for link in links}
        entities = {*reading.entities, *getattr(reading.query, "entities", ()), *(c.entity for c in reading.changes)}
        changed = self._changes([reading.native, reading.source, *filter(None, texts), *decoded.values()], entities)
        labels = self._changes_in_context({pair for one in reading.series for pair in one.labels.items()}, entities)
        if not changed and not labels:
            return reading

        def clean(item: Model, fields: Sequence[str]) -> Model:
            update: dict[str, Any] = {name: changed[old] for name in fields if (old := getattr(item, name)) in changed}
            hidden = {pair: labels[pair] for pair in getattr(item, "labels", {}).items() if pair in labels}
            if hidden:
                update["labels"] = {**getattr(item, "labels", {}), **{key: new for (key, _), new in hidden.items()}}
            if hidden or decoded.get(getattr(item, "link", "")) in changed:
                update["link"] = None  # with a pseudonym in it, it would lead nowhere
            return item.model_copy(update=update) if update else item

        cleaned = {name: tuple(clean(item, _TEXT_FIELDS[name]) for item in part) for name, part in parts.items()}
        return clean(reading, ("native", "source")).model_copy(update=cleaned)

    def _changes_in_context(
        self, pairs: Collection[tuple[str, str]], entities: Collection[str]
    ) -> dict[tuple[str, str], str]:
        alone = self._changes([text for _, text in pairs], entities)
        changed = {(key, text): alone[text] for key, text in pairs if text in alone}
        words = {
            f'{key}="{text}"': (key, text) for key, text in pairs if key and len(text) < 4096 and text not in alone
        }
        for before, after in self._changes(list(words), entities).items():
            key, text = words[before]
            if after.startswith(f'{key}="') and after.endswith('"'):
                changed[key, text] = after[len(key) + 2 : -1]
        return changed

    def _changes(self, texts: Iterable[str], entities: Collection[str] = ()) -> dict[str, str]:
        """The redacted form of each text that has something to hide."""
        current = {
            text: whole for text in texts if text and ((whole := _encodable(text)) != text or text not in entities)
        }
        for secret in self._known:
            for original in [original for original, text in current.items() if secret in text]:
                current[original] = self._hide(current[original], "secret", [secret])
        for rule, originals in zip(self._rules, _hinted(self._rules, list(current)), strict=True):
            replace = partial(self._replace_match, rule, entities)
            for original in originals:
                current[original] = _compiled(rule.pattern).sub(replace, current[original])
        for name, pattern in self._options.patterns.items():
            for original, values in zip(current, _find_all(name, pattern, list(current.values())), strict=True):
                if values := [value for value in values if value and not self._kept(value, entities)]:
                    current[original] = self._hide(current[original], name, values)
        return {original: text for original, text in current.items() if text != original}

    def _replace_match(self, rule: Rule, entities: Collection[str], match: re.Match[str]) -> str:
        value = match["value"]
        # Dots are what the reader of a device's files left of a secret.
        if PSEUDONYM.match(value) or value == "..." or not rule.accepts(value) or self._kept(value, entities):
            return match[0]
        start, end = (position - match.start() for position in match.span("value"))
        return match[0][:start] + self._pseudonym(rule.kind, value) + match[0][end:]

    def _hide(self, text: str, kind: str, values: Iterable[str]) -> str:
        """Replace these exact values, outside the pseudonyms that are already there."""
        literal = re.compile("|".join(map(re.escape, sorted(set(values), key=len, reverse=True))))
        return "".join(
            piece if index % 2 else literal.sub(lambda match: self._pseudonym(kind, match[0]), piece)
            for index, piece in enumerate(PSEUDONYM.split(text))
        )

    def _kept(self, value: str, entities: Collection[str]) -> bool:
        return value in entities or any(fnmatchcase(value, pattern) for pattern in self._options.keep)

    def _pseudonym(self, kind: str, value: str) -> str:
        digest = hmac.digest(_key(self._data_dir), value.encode(), "sha256")
        return f"[{kind}-{digest[:3].hex()}]"


@cache
def _key(data_dir: Path) -> bytes:
    """A private key, without which a pseudonym could be undone by trying every phone number."""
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


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def _hinted(rules: Sequence[Rule], texts: list[str]) -> list[list[str]]:
    """For each rule, the texts that it might match."""
    if len(texts) >= FEW and rules:
        any_hint = "(?i)" + "|".join(dict.fromkeys(rule.hint for rule in rules))
        texts = list(compress(texts, _column(texts).str.contains(any_hint)))
    if len(texts) < BATCH:
        return [list(filter(_compiled(f"(?i){rule.hint}").search, texts)) for rule in rules]
    column = _column(texts)
    return [list(compress(texts, column.str.contains(f"(?i){rule.hint}"))) for rule in rules]


def _encodable(text: str) -> str:
    """Without the lone surrogates that JSON and command lines can bring, and that nothing downstream can write."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _column(texts: list[str]) -> Any:
    import polars as pl

    return pl.Series(list(map(_encodable, texts)), dtype=pl.String)


def _find_all(name: str, pattern: str, texts: list[str]) -> list[list[str]]:
    """Users' patterns run in polars, whose regular expressions never backtrack."""
    import polars as pl

    try:
        found: list[list[str]] = _column(texts).str.extract_all(pattern).to_list()
    except pl.exceptions.PolarsError as error:
        cause = next((line for line in str(error).splitlines() if line.startswith("error:")), str(error).split("\n")[0])
        raise InputError(
            f"redaction.patterns.{name} is not a usable pattern: {cause.removeprefix('error: ')}"
        ) from None
    return found


def _noted(found: list[str], text: str) -> None:
    found.append(text)


def _rewritten(value: Any, fields: Collection[str], new: Callable[[str], str | None], is_text: bool = False) -> Any:
    """With the texts of these fields replaced, where `new` has another. What does not change is not copied."""
    if isinstance(value, str):
        return (new(value) or value) if is_text else value
    if isinstance(value, tuple):
        items = [_rewritten(item, fields, new, is_text) for item in value]
        return value if all(map(operator.is_, items, value)) else tuple(items)
    if not isinstance(value, dict | BaseModel):
        return value
    changed = {
        name: after
        for name, item in (value if isinstance(value, dict) else vars(value)).items()
        if item and (name in fields or (type(item) not in (str, int, float, bool) and name not in _WITHOUT_TEXT))
        if (after := _rewritten(item, fields, new, name in fields)) is not item
    }
    if not changed:
        return value
    return value | changed if isinstance(value, dict) else value.model_copy(update=changed)


def _leaves(value: Any, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, Mapping):
        for name, item in value.items():
            yield from _leaves(item, str(name))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(item, key)


def _replaced(value: Any, key: str, changed: Mapping[tuple[str, str], str]) -> Any:
    if isinstance(value, str):
        return changed.get((key, value), value)
    if isinstance(value, Mapping):
        return {name: _replaced(item, str(name), changed) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_replaced(item, key, changed) for item in value]
    return value


def _secrets_in(value: object) -> Iterator[str]:
    """The credentials that the settings hold, which a server may echo in an error."""
    if isinstance(value, SecretStr):
        yield value.get_secret_value()
    elif isinstance(value, BaseModel):
        yield from _secrets_in(vars(value))
    elif isinstance(value, Mapping):
        yield from _secrets_in(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _secrets_in(item)
