"""Devices, ports and links. Every setting and measurement holds one value per tick."""

from dataclasses import dataclass, field

import numpy as np

from ops_rca_scenarios.recording import Values

STANDARD_MTU = 9_000
NORMAL_RX_POWER = -7.0  # dBm


@dataclass(eq=False)
class Device:
    name: str
    vendor: str  # whose wording it logs in; `host` for a base station or a network function
    telemetry: str
    address: str
    ticks: int
    ports: list["Port"] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.null_routed: Values = np.zeros(self.ticks)  # 1 while a route discards the base station's traffic
        self.discarded_bps: Values = np.zeros(self.ticks)


@dataclass
class Carried:
    """What a port saw: bits a second, and lost packets a second by reason."""

    in_bps: Values
    out_bps: Values
    corrupt: Values
    too_long: Values
    wrong_vlan: Values
    denied: Values
    out_discards: Values

    @classmethod
    def nothing(cls, ticks: int) -> "Carried":
        return cls(*(np.zeros(ticks) for _ in range(7)))


class Port:
    def __init__(self, device: Device, name: str, speed: float) -> None:
        self.device, self.name, self.speed = device, name, speed
        ticks = device.ticks
        self.link: Link | None = None
        self.enabled: Values = np.ones(ticks)
        self.mtu: Values = np.full(ticks, float(STANDARD_MTU))
        self.vlan: Values = np.full(ticks, 100.0)
        self.rx_power: Values = np.full(ticks, NORMAL_RX_POWER)
        self.denies: Values = np.zeros(ticks)  # 1 while a filter drops tunnelled user traffic on the way in
        self.other_in_bps: Values = np.zeros(ticks)  # traffic that is not the base stations'
        self.other_out_bps: Values = np.zeros(ticks)
        self.carried = Carried.nothing(ticks)
        device.ports.append(self)

    @property
    def up(self) -> Values:
        return self.link.up if self.link else self.enabled

    @property
    def peer(self) -> "Port":
        assert self.link
        return self.link.far if self is self.link.near else self.link.near


class Link:
    """`near` is the end towards the base station."""

    def __init__(self, near: Port, far: Port, protocol: str | None) -> None:
        self.near, self.far, self.protocol = near, far, protocol
        near.link = far.link = self
        self.carrier: Values = np.ones(near.device.ticks)
        self.peers_agree: Values = np.ones(near.device.ticks)  # 0 while the routing protocol cannot come up

    @property
    def up(self) -> Values:
        return self.carrier * self.near.enabled * self.far.enabled

    @property
    def adjacent(self) -> Values:
        """Whether the routing protocol is up, which takes two ticks longer than the link."""
        possible = self.up * self.peers_agree
        return possible * delayed(possible, 1) * delayed(possible, 2)


def delayed(values: Values, ticks: int) -> Values:
    return np.concatenate([np.full(ticks, values[0]), values[:-ticks]])
