"""Everything that can be set. `load_settings` fills it in."""

import os
from datetime import tzinfo
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import (
    BaseModel,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    PrivateAttr,
    SecretStr,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from ops_rca.agent.settings import LoopSettings, Section
from ops_rca.config.times import parse_zone
from ops_rca_connectors.changes.options import GitHubOptions, GitOptions, GrafanaOptions, KubernetesOptions
from ops_rca_connectors.cluster_options import ClusterOptions
from ops_rca_connectors.elastic.options import ElasticOptions
from ops_rca_connectors.endpoint import Endpoint
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files.text import read_text
from ops_rca_connectors.identity import Identity
from ops_rca_connectors.loki.options import LokiOptions
from ops_rca_connectors.prometheus.options import PrometheusOptions
from ops_rca_connectors.traces.options import JaegerOptions, TempoOptions

VERSION = 1


def secret_from(variable: str, setting: str) -> SecretStr:
    if value := os.environ.get(variable, "").strip():
        return SecretStr(value)
    # Somebody may have put the secret itself where its variable's name belongs.
    shown = f" {variable}" if variable.isidentifier() and variable.isupper() and "_" in variable else ""
    raise InputError(f"the environment variable{shown} that {setting} names is not set")


class Login(Endpoint):
    """An endpoint whose secrets may be named by environment variable. They are looked up only when it is used."""

    password_env: str | None = None
    token_env: str | None = None
    api_key_env: str | None = None
    headers_env: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check_variables(self) -> Self:
        token, key = (
            self.token or self.token_file or self.token_env,
            self.api_key or self.api_key_file or self.api_key_env,
        )
        if sum(map(bool, (self.username, token, key))) > 1:
            raise ValueError("give only one of username, token and api_key")
        if self.password_env and not self.username:
            raise ValueError("a password needs a username")
        return self

    def with_secrets(self, table: str) -> Self:
        secrets = {
            name: secret_from(variable, f"{table}.{name}_env")
            for name in ("password", "token", "api_key")
            if (variable := getattr(self, f"{name}_env")) and not getattr(self, name)
        }
        headers = {name: secret_from(variable, f"{table}.headers_env") for name, variable in self.headers_env.items()}
        return self.model_copy(update={**secrets, "headers": self.headers | headers})


class PrometheusSettings(PrometheusOptions, Login): ...


class ElasticSettings(ElasticOptions, Login): ...


class LokiSettings(LokiOptions, Login): ...


class JaegerSettings(JaegerOptions, Login): ...


class TempoSettings(TempoOptions, Login): ...


class GitHubSettings(GitHubOptions, Login): ...


class KubernetesSettings(KubernetesOptions, Login): ...


class GrafanaSettings(GrafanaOptions, Login): ...


class ModelSettings(Section):
    """Without a name, no model is used. The budgets are for one run."""

    name: str | None = None
    api_base: str | None = None
    api_key: SecretStr | None = None
    api_key_env: str | None = None
    api_key_file: Path | None = None
    max_calls: NonNegativeInt = 12
    max_tokens: PositiveInt = 100_000
    max_cost: PositiveFloat = 1.0  # US dollars
    max_seconds: PositiveFloat = 120

    def key(self) -> str | None:
        """None leaves it to litellm, which knows each provider's own variable."""
        if self.api_key:
            return self.api_key.get_secret_value()
        if self.api_key_env:
            return secret_from(self.api_key_env, "model.api_key_env").get_secret_value()
        return read_text(self.api_key_file).strip() if self.api_key_file else None


class Settings(BaseSettings, LoopSettings):
    """`Settings()` holds the defaults alone."""

    model_config = SettingsConfigDict(
        env_prefix="OPS_RCA_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        extra="forbid",
        defer_build=True,
        hide_input_in_errors=True,
    )

    version: Literal[1] = 1
    timezone: str | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    year: int | None = Field(None, ge=1970, le=2200)

    # One field for each source in `connectors.registry`.
    prometheus: PrometheusSettings | None = None
    elasticsearch: ElasticSettings | None = None
    loki: LokiSettings | None = None
    jaeger: JaegerSettings | None = None
    tempo: TempoSettings | None = None
    metrics: tuple[Path, ...] = ()
    logs: tuple[Path, ...] = ()
    traces: tuple[Path, ...] = ()
    changes: tuple[Path, ...] = ()
    topology: tuple[Path, ...] = ()
    cluster: ClusterOptions | None = None
    devices: Path | None = None
    git: tuple[GitOptions, ...] = ()
    github: GitHubSettings | None = None
    kubernetes: KubernetesSettings | None = None
    grafana: GrafanaSettings | None = None
    plugins: dict[str, dict[str, Any]] = Field({}, repr=False)
    identity: Identity = Field(default_factory=Identity)

    roles: tuple[Path, ...] = ()
    mechanisms: tuple[Path, ...] = ()
    model: ModelSettings = Field(default_factory=ModelSettings)
    server: dict[str, Any] = Field({}, repr=False)  # validated by `ops-rca serve`

    _path: Path | None = PrivateAttr(None)

    @property
    def path(self) -> Path | None:
        """The file that was read, if any."""
        return self._path

    @property
    def zone(self) -> tzinfo:
        return parse_zone(self.timezone)

    @property
    def day_first(self) -> bool | None:
        return None if self.date_order is None else self.date_order == "dmy"

    def with_secrets(self) -> Self:
        """Look up the variables that the sources name."""
        return self.model_copy(update={name: part.with_secrets(name) for name, part in self if isinstance(part, Login)})

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        if name is not None:
            parse_zone(name)
        return name

    @model_validator(mode="after")
    def _extend_catalogue(self) -> Self:
        self.roles_files = self.roles or self.roles_files
        self.mechanism_dirs = self.mechanisms or self.mechanism_dirs
        return self

    @classmethod
    def settings_customise_sources(
        cls, settings_cls: type[BaseModel], init_settings: PydanticBaseSettingsSource, *others: Any, **named: Any
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        # `load_settings` stacks the layers itself, so that an error can say which of them is at fault.
        return (init_settings,)
