"""What can be done to the network. Steps are plain data, so a plan can be examined without running it."""

from dataclasses import dataclass

from ops_rca_scenarios.labs.carrier.layout import Link, Site


@dataclass(frozen=True)
class Configure:
    router: str
    lines: tuple[str, ...]


@dataclass(frozen=True)
class Filter:
    router: str
    chain: str
    rule: str


@dataclass(frozen=True)
class SetMtu:
    router: str
    ports: tuple[str, ...]
    mtu: int


@dataclass(frozen=True)
class Cut:
    link: Link


@dataclass(frozen=True)
class Flap:
    link: Link
    down: float
    up: float


@dataclass(frozen=True)
class Lose:
    """Drop, inside the cable, the frames from `senders` that match an nft expression."""

    link: Link
    senders: tuple[str, ...]
    match: str


@dataclass(frozen=True)
class Kill:
    router: str
    daemon: str


@dataclass(frozen=True)
class Darken:
    router: str
    keeps_carrier: bool


@dataclass(frozen=True)
class Chatter:
    """Send packets that the first router's filter drops."""

    source: Site
    target: Site


Edit = Configure | Filter | SetMtu
Step = Edit | Cut | Flap | Lose | Kill | Darken | Chatter


@dataclass(frozen=True)
class Event:
    at: float  # seconds after the onset
    step: Step
    summary: str | None = None  # None leaves no change record


def configure(router: str, *lines: str) -> Configure:
    return Configure(router, lines)
