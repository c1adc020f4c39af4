"""The [server] table of ops-rca.toml. Secrets are named by environment variable and never written in it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from ops_rca.model.audience import Language
from ops_rca_connectors.errors import InputError


def _http_url(url: str) -> str:
    if not url.startswith(("http://", "https://")) or any(char in url for char in " <>|"):
        raise ValueError("must be an http:// or https:// address")
    return url.rstrip("/")


Url = Annotated[str, AfterValidator(_http_url)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class SourceOptions(Table):
    bundle: Path | None = None
    config: Path | None = None

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if (self.bundle is None) == (self.config is None):
            raise ValueError("give either bundle or config")
        return self


class Limits(Table):
    body_bytes: int = Field(4_000_000, gt=0)
    requests_per_minute: int = Field(300, gt=0)
    notifications_per_minute: int = Field(6_000, gt=0)
    messages_per_person_per_minute: int = Field(20, gt=0)
    waiting_runs: int = Field(1_000, gt=0)


class AlertOptions(Table):
    gather_seconds: float = Field(10, ge=0.1)
    join_minutes: float = Field(15, gt=0)
    diagnoses_per_10_minutes: int = Field(5, gt=0)
    ignore: tuple[str, ...] = ("Watchdog", "InfoInhibitor", "DeadMansSwitch")


class BotOptions(Table):
    channel: str | None = None  # where the diagnoses of alerts go
    approvers: tuple[str, ...] = ()
    sources: dict[str, str] = {}  # channel id to source name


class SlackOptions(BotOptions):
    bot_token_env: str = "SLACK_BOT_TOKEN"
    app_token_env: str = "SLACK_APP_TOKEN"
    signing_secret_env: str = "SLACK_SIGNING_SECRET"
    api_url: Url = "https://slack.com/api"


class FeishuOptions(BotOptions):
    app_id: str
    app_secret_env: str = "FEISHU_APP_SECRET"
    encrypt_key_env: str = "FEISHU_ENCRYPT_KEY"
    verification_token_env: str = "FEISHU_VERIFICATION_TOKEN"
    api_url: Url = "https://open.feishu.cn"


class HookOptions(Table):
    url_env: str  # a webhook's address is itself a secret
    secret_env: str | None = None


class PagerDutyOptions(Table):
    from_email: str = Field(pattern=r"^[!-~]+@[!-~]+$")  # the PagerDuty user in whose name notes are written
    api_key_env: str = "PAGERDUTY_API_KEY"
    secret_env: str = "PAGERDUTY_WEBHOOK_SECRET"
    api_url: Url = "https://api.pagerduty.com"


class ServerOptions(Table):
    public_url: Url | None = None
    database_env: str | None = None
    language: Language | None = None  # else the `language` outside [server]
    concurrency: int = Field(2, gt=0)
    takeover_seconds: float = Field(30, ge=1)
    keep_days: float = Field(30, gt=0, le=36_500)
    sources: dict[str, SourceOptions] = {}
    limits: Limits = Limits()
    alerts: AlertOptions = AlertOptions()
    slack: SlackOptions | None = None
    feishu: FeishuOptions | None = None
    dingtalk: HookOptions | None = None
    webhook: HookOptions | None = None
    pagerduty: PagerDutyOptions | None = None

    @classmethod
    def read(cls, table: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(table)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, ("server", *first["loc"])))
            reason = "is not a setting" if first["type"] == "extra_forbidden" else first["msg"]
            raise InputError(f"{place}: {reason.removeprefix('Value error, ')}") from None


def secret(variable: str, purpose: str) -> str:
    if not (value := os.environ.get(variable, "").strip()):
        raise InputError(f"set the environment variable {variable} to {purpose}")
    return value
