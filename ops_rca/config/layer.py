"""Tidy one layer of settings against the schema: spelling of keys, relative paths, misplaced secrets."""

import difflib
import re
import types
import typing
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from pydantic import BaseModel, SecretStr

from ops_rca.config.settings import Settings
from ops_rca_connectors import registry
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files.text import plain_key

Place = tuple[str | int, ...]

_SECRET_HEADER = re.compile(r"authorization|cookie|token|secret|password|key", re.IGNORECASE)
_PASSWORD_IN_URL = re.compile(r"^(?:\w+://)?[^/]*@|^\w+://[^/:]*:[^0-9/].*@")

_SLASH_IN_PASSWORD = re.compile(r"(?:\w+://)?+[^/@]*:[^/@]*/.*@")


@dataclass(frozen=True)
class Layer:
    """`file` is set for the layer that was read from one: its paths are relative to it, and it may hold no secret."""

    values: dict[str, Any]
    file: Path | None = None
    is_environment: bool = False

    def tidied(self, schema: type[BaseModel]) -> "Layer":
        return Layer(self._tidy(self.values, schema, ()), self.file, self.is_environment)

    def holds(self, place: Place) -> bool:
        value: Any = self.values
        for key in place:
            if not isinstance(value, dict):
                return True
            if key not in value:
                return False
            value = value[key]
        return True

    def name_of(self, place: Place) -> str:
        if self.is_environment:
            return "OPS_RCA_" + "__".join(str(key).upper() for key in place if isinstance(key, str))
        dotted = "".join(f"[{key + 1}]" if isinstance(key, int) else f".{key}" for key in place)[1:]
        if self.file:
            return f"{self.file}: {dotted}"
        is_flag = all(isinstance(key, int) or key in ("url", "name", "file", "context") for key in place[1:])
        flag = next((name for name, source in registry.FLAGS.items() if source.name == place[0]), str(place[0]))
        return f"--{flag.replace('_', '-')}" if is_flag else dotted

    def refuse(self, place: Place, cause: str) -> NoReturn:
        raise InputError(f"{self.name_of(place)}: {cause}")

    def _tidy(self, value: Any, kind: Any, place: Place) -> Any:
        kind = _bare(kind)
        origin, arguments = typing.get_origin(kind), typing.get_args(kind)
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            return self._tidy_table(value, kind, place)
        if origin is tuple and value is not None:
            items = value if isinstance(value, list | tuple) else [value]
            return [self._tidy(item, arguments[0], (*place, index)) for index, item in enumerate(items)]
        if origin is dict and isinstance(value, Mapping):
            return {key: self._tidy(item, arguments[1], (*place, key)) for key, item in value.items()}
        if kind is Path and isinstance(value, str | Path):
            return self._path(value, place)
        if origin is typing.Literal and isinstance(value, str):
            return next((word for word in arguments if str(word) == value.strip().lower()), value)
        if self.file:
            self._refuse_secret(value, kind, place)
        if place[-1] == "url" and isinstance(value, str) and _SLASH_IN_PASSWORD.match(value):
            self.refuse(place, "the URL must have its password percent-encoded, or it would be shown as a path")
        return value

    def _tidy_table(self, value: Any, schema: type[BaseModel], place: Place) -> Any:
        fields = schema.model_fields
        if isinstance(value, str | Path):
            # `prometheus = "http://..."`, `git = "../deploy"`, `model = "name"`
            main = next((key for key in ("url", "path", "name") if key in fields), None)
            value = {main: value} if main else value
        if not isinstance(value, Mapping):
            return value
        table = {}
        for spelling, item in value.items():
            if (key := plain_key(spelling)) not in fields:
                self.refuse((*place, spelling), unknown_key(key, fields))
            if key in table:
                self.refuse((*place, key), "is given twice")
            table[key] = self._tidy(item, fields[key].annotation, (*place, key))
        return table

    def _path(self, value: str | Path, place: Place) -> Path:
        try:
            if "\0" in str(value) or not str(value).strip():
                raise RuntimeError
            path = Path(value).expanduser()
            path = anchored(path, self.file.absolute().parent) if self.file else path
            path.exists()  # raises for a name that is too long, or a folder that may not be entered
        except (RuntimeError, OSError) as error:
            self.refuse(place, f"is not a usable path{f': {error.strerror}' if isinstance(error, OSError) else ''}")
        return path

    def _refuse_secret(self, value: Any, kind: Any, place: Place) -> None:
        key = str(place[-1])
        if place[-2:-1] == ("headers",):
            if kind is SecretStr and _SECRET_HEADER.search(key):
                self.refuse(
                    place, f'a secret does not belong in this file: use headers_env = {{ "{key}" = "VARIABLE" }}'
                )
        elif kind is SecretStr:
            self.refuse(
                place, f'a secret does not belong in this file: use {key}_env = "VARIABLE" or {key}_file = "PATH"'
            )
        elif key.endswith(("url", "api_base")) and isinstance(value, str) and _PASSWORD_IN_URL.search(value):
            self.refuse(place, "a login does not belong in a URL in this file: use username and password_env")


def anchored(path: Path, folder: Path) -> Path:
    """`path` as seen from `folder`. In `SERVICE=FILE`, which names the entity of an export, only the file moves."""
    if (named := re.fullmatch(r"([^/=]+)=(.+)", str(path))) and not (folder / path).exists():
        return Path(f"{named[1]}={folder / Path(named[2]).expanduser()}")
    return folder / path


def unknown_key(key: str, known: Collection[str]) -> str:
    if close := difflib.get_close_matches(key, known, n=1, cutoff=0.75):
        return f"unknown setting; did you mean {close[0]}?"
    if key in Settings.model_fields:
        return "unknown setting here; it belongs at the top of the file, above the first [table]"
    return f"unknown setting; the known ones are {', '.join(sorted(known))}"


def _bare(kind: Any) -> Any:
    """Without `| None` and `Annotated`."""
    origin = typing.get_origin(kind)
    if origin is typing.Annotated:
        return _bare(typing.get_args(kind)[0])
    if origin in (types.UnionType, typing.Union):
        choices = [choice for choice in typing.get_args(kind) if choice is not type(None)]
        return _bare(choices[0]) if len(choices) == 1 else kind
    return kind
