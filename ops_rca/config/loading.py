"""Stack the file, the environment and the flags, and turn whatever is wrong into one message."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError
from pydantic.fields import FieldInfo
from pydantic_settings import EnvSettingsSource, SettingsError

from ops_rca.config.layer import Layer, unknown_key
from ops_rca.config.settings import VERSION, Settings
from ops_rca_connectors import registry
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files.text import PathName, plain_key, read_toml

FILE_NAME = "ops-rca.toml"
PREFIX = "OPS_RCA_"
_NEEDED = {source.name: source.needs for source in registry.SERVERS}


def load_settings(path: PathName | Settings | None = None, **overrides: Any) -> Settings:
    """Overrides win over OPS_RCA_* variables, which win over the file; an override of None is no override.

    The file is `path`, else $OPS_RCA_CONFIG, else ./ops-rca.toml if there is one. Settings that were loaded before
    may stand in for both the file and the environment.
    """
    flags = _flag_layer(overrides)
    if isinstance(path, Settings):
        if not flags.values:
            return path
        return _stack([Layer(path.model_dump(exclude_unset=True)), flags], path.path)
    named = path or os.environ.get(f"{PREFIX}CONFIG")
    file = Path(named).expanduser() if named else Path(FILE_NAME) if Path(FILE_NAME).exists() else None
    return _stack([_file_layer(file) if file else Layer({}), _environment_layer(), flags], file and file.absolute())


def load_without_file(**overrides: Any) -> Settings:
    return _stack([Layer({}), _environment_layer(), _flag_layer(overrides)], None)


def _flag_layer(overrides: dict[str, Any]) -> Layer:
    given = (registry.as_setting(key, value) for key, value in overrides.items() if value not in (None, [], ()))
    return Layer(dict(given)).tidied(Settings)


def _file_layer(file: Path) -> Layer:
    values = read_toml(file)
    version = next((value for key, value in values.items() if plain_key(key) == "version"), VERSION)
    if str(version) != str(VERSION):
        raise InputError(f"{file}: has version = {version!r}, and this ops-rca reads version {VERSION}")
    return Layer(values, file).tidied(Settings)


class _Environment(EnvSettingsSource):
    def decode_complex_value(self, field_name: str, field: FieldInfo, value: Any) -> Any:
        """A list or a table is JSON; anything else is one item, or a table's main key."""
        is_json = isinstance(value, str) and value.lstrip().startswith(("[", "{"))
        return super().decode_complex_value(field_name, field, value) if is_json else value


def _environment_layer() -> Layer:
    for name in os.environ:
        table, nested, _ = name.upper().removeprefix(PREFIX).lower().partition("__")
        if name.upper().startswith(PREFIX) and nested and table not in Settings.model_fields:
            raise InputError(f"{name}: {unknown_key(table, Settings.model_fields)}")
    try:
        values = _Environment(Settings)()
    except SettingsError as error:
        raise InputError(f"an {PREFIX}* variable is not valid JSON: {error}") from None
    values.pop("version", None)  # OPS_RCA_VERSION is what an image or a pipeline calls the release
    for table, key in (*_NEEDED.items(), ("model", "name")):
        # pydantic-settings drops or keeps OPS_RCA_PROMETHEUS=URL whole; it should combine with ...__TOKEN.
        if (short := os.environ.get(PREFIX + table.upper(), "").strip()) and not short.startswith("{"):
            prefix = f"{PREFIX}{table.upper()}__"
            rest = {name.removeprefix(prefix): value for name, value in os.environ.items() if name.startswith(prefix)}
            values[table] = {key: short} | {name.lower(): value for name, value in rest.items() if value}
    return Layer(values, is_environment=True).tidied(Settings)


def _stack(layers: Sequence[Layer], file: Path | None) -> Settings:
    *lower, flags = layers
    values: dict[str, Any] = {}
    for layer in lower:
        values = _merged(values, layer.values)
    for key, flag in flags.values.items():
        for rival in registry.rivals_of(key) - flags.values.keys():
            values.pop(rival, None)
        if key in _NEEDED and _is_another_server(values.get(key), flag):
            values.pop(key, None)  # its login is not to be sent anywhere else
    values = _merged(values, flags.values)
    for table, key in _NEEDED.items():
        # A token that is exported for the whole shell does not call for its source.
        only_exported = table not in layers[0].values and table not in flags.values
        if only_exported and isinstance(values.get(table), dict) and key not in values[table]:
            del values[table]
    try:
        settings = Settings(**values)
    except ValidationError as error:
        raise InputError(_explain(error, layers)) from None
    settings._path = file
    return settings


def _merged(lower: dict[str, Any], upper: dict[str, Any]) -> dict[str, Any]:
    merged = dict(lower)
    for key, value in upper.items():
        below = merged.get(key)
        merged[key] = _merged(below, value) if isinstance(below, dict) and isinstance(value, dict) else value
    return merged


def _is_another_server(configured: Any, flag: Any) -> bool:
    urls = [table.get("url") if isinstance(table, dict) else None for table in (configured, flag)]
    try:
        parts = [urlsplit(url if "://" in url else f"http://{url}") for url in urls if isinstance(url, str)]
        return len({(part.scheme, part.hostname, part.port) for part in parts}) == 2
    except ValueError:
        return True


def _explain(error: ValidationError, layers: Sequence[Layer]) -> str:
    """The first fault, by the name that the user knows it by. Never its value, which may be a secret."""
    fault = error.errors(include_input=False)[0]
    place = tuple(key for key in fault["loc"] if key != "[key]")
    cause = fault["msg"].removeprefix("Value error, ").replace("Input should be", "must be")
    if fault["type"] == "missing":
        cause = "is missing"
    elif fault["type"] in ("model_type", "dict_type"):
        cause = "must be one table"
    for depth in range(len(place), 0, -1):
        for layer in reversed(layers):
            if layer.holds(place[:depth]):
                return f"{layer.name_of(place)}: {cause}"
    return cause
