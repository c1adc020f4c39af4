"""What the cluster's objects do not say: what each image really does, and what exists outside."""

from dataclasses import dataclass, field
from typing import Literal

# Without its dependency a program fails requests, fails its readiness check, exits, or blocks.
Reaction = Literal["errors", "unready", "exits", "blocks"]


@dataclass(frozen=True)
class Need:
    source: str  # where the address is read: "$(HOST):$(PORT)", "--flag", or "nc" for a shell loop around netcat
    reaction: Reaction


@dataclass(frozen=True)
class Program:
    runtime: str = "go"  # decides the wording of its log
    ports: tuple[int, ...] = ()
    protocol: str = "http"  # or grpc, tcp
    live_path: str = "/healthz"
    ready_path: str = "/readyz"
    memory: int = 40  # MiB
    cpu: float = 0  # cores, over all replicas; only modelled where there is an autoscaler
    start_seconds: int = 3
    answer_seconds: float = 0.01  # for its readiness check
    needs: tuple[Need, ...] = ()
    settings: tuple[str, ...] = ()  # it exits without these
    flags: tuple[str, ...] | None = None  # it exits on any other; None takes all
    commands: tuple[str, ...] = ("sh", "/bin/sh")
    finishes: bool = False
    bug: str = ""  # the last words of a release that cannot run


@dataclass(frozen=True)
class Episode:
    """Trouble that one pod of an image had, and got over."""

    image: str
    at: float
    kind: Literal["OOMKilled", "Error", "slow"]


@dataclass
class World:
    images: dict[str, Program] = field(default_factory=dict)
    private: dict[str, str] = field(default_factory=dict)  # registry → the password that it takes
    unreachable: dict[str, str] = field(default_factory=dict)  # registry → the network's error
    hosts: set[str] = field(default_factory=set)  # outside the cluster
    episodes: list[Episode] = field(default_factory=list)
