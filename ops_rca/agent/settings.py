"""What a user can set about the loop: budgets, the guard, redaction and the journal."""

import os
from datetime import UTC, tzinfo
from pathlib import Path
from typing import Annotated, Literal

import platformdirs
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, StringConstraints

from ops_rca.model.audience import Language

QueryKind = Literal[
    "inventory",
    "movers",
    "series",
    "log_sample",
    "log_count",
    "changes",
    "neighbours",
    "states",
    "trace_sample",
    "span_count",
    "tool",
]
RedactionKind = Literal["secret", "email", "phone", "imsi"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class Budget(Section):
    """`seconds`, `source_seconds` and `series` protect live sources; local files are read in full."""

    seconds: PositiveFloat = 60
    source_seconds: PositiveFloat = 20  # the longest wait for one answer
    concurrency: PositiveInt = 4  # per source
    queries: PositiveInt = 500
    series: PositiveInt = 50_000
    rounds: PositiveInt = 24
    entities: PositiveInt = 120  # whose telemetry is read


class Tool(Section):
    """A tool that may be called on the leading suspect: a command, or else the plug-in connector of the same name."""

    description: str = ""
    command: tuple[str, ...] = ()  # run without a shell; `{entity}` and `{ARGUMENT}` are filled in
    risk: Literal["high", "low"] = "high"
    when: Literal["unconfirmed", "always"] = "unconfirmed"
    entities: tuple[str, ...] = ("*",)
    arguments: dict[str, Annotated[tuple[str, ...], Field(min_length=1)]] = {}  # allowed values, the default first


class GuardPolicy(Section):
    """Entities and indices are glob patterns."""

    queries: tuple[QueryKind, ...] = (
        "inventory",
        "movers",
        "series",
        "log_sample",
        "log_count",
        "changes",
        "neighbours",
        "states",
        "trace_sample",
        "span_count",
        "tool",
    )
    entities: tuple[str, ...] = ("*",)
    deny_entities: tuple[str, ...] = ()
    indices: tuple[str, ...] = ("*",)
    max_window_days: PositiveFloat = 16  # the search for a baseline goes back 14 days before the incident
    max_entities: PositiveInt = 1_000  # this and the next three are per query
    max_points: PositiveInt = 11_000
    max_lines: PositiveInt = 2_000
    max_patterns: PositiveInt = 5_000
    approval: Literal["auto", "ask", "refuse"] = "auto"  # `auto` asks only at a terminal
    tools: dict[Annotated[str, StringConstraints(pattern=r"^[A-Za-z][\w-]*$")], Tool] = {}


class Redaction(Section):
    kinds: tuple[RedactionKind, ...] = ("secret", "email", "phone", "imsi")
    patterns: dict[Annotated[str, StringConstraints(pattern=r"^[a-z]+$")], str] = {}  # pseudonym prefix: regex
    keep: tuple[str, ...] = ()  # glob patterns of values to leave alone


class Retention(Section):
    enabled: bool = True
    keep_days: PositiveFloat = 90
    keep_runs: PositiveInt = 1_000
    keep_megabytes: PositiveFloat = 2_000


def default_data_dir() -> Path:
    return Path(os.environ.get("OPS_RCA_DATA_DIR") or platformdirs.user_data_path("ops-rca"))


class LoopSettings(Section):
    """The part of the settings that a run needs."""

    language: Language = "en"
    budget: Budget = Field(default_factory=Budget)
    guard: GuardPolicy = Field(default_factory=GuardPolicy)
    redaction: Redaction = Field(default_factory=Redaction)
    journal: Retention = Field(default_factory=Retention)
    data_dir: Path = Field(default_factory=default_data_dir)
    roles_files: tuple[Path, ...] = ()
    mechanism_dirs: tuple[Path, ...] = ()

    @property
    def zone(self) -> tzinfo:
        return UTC
