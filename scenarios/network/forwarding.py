"""Route each base station's traffic, and carry its packets hop by hop through whatever is in their way."""

from dataclasses import dataclass, field

import numpy as np

from ops_rca_scenarios.network.equipment import Carried, Device, Link, Port, delayed
from ops_rca_scenarios.recording import Values

SIGNALLING, SMALL, LARGE = range(3)
PACKET_BYTES = np.array([[120.0], [140.0], [1_540.0]])  # a full 1,500-byte packet grows by its tunnel's header
SHARE_OF_BITS = np.array([[0.002], [0.088], [0.91]])
TUNNELLED = np.array([[0.0], [1.0], [1.0]])
UPLINK_SHARE = 0.25
RECEIVER_LIMIT = -24.0  # dBm, at which one bit in 10,000 is wrong


@dataclass
class Route:
    links: list[Link]
    cost: int

    @property
    def devices(self) -> list[Device]:
        return [self.links[0].near.device, *(link.far.device for link in self.links)]


@dataclass
class Site:
    """A base station, the traffic that its subscribers want, and how much of it arrives."""

    device: Device
    routes: list[Route]
    demand_bps: Values
    delivered: Values = field(init=False)  # there and back, for each kind of packet
    throughput_bps: Values = field(init=False)
    round_trip: Values = field(init=False)


def forward(sites: list[Site], devices: list[Device]) -> None:
    ticks = devices[0].ticks
    sending = [np.ones((3, ticks)) for _ in sites]
    # Senders back off when they lose packets, which changes the loss: repeat until that settles.
    for _ in range(4):
        for device in devices:
            device.discarded_bps = np.zeros(ticks)
            for port in device.ports:
                port.carried = Carried.nothing(ticks)
        for index, site in enumerate(sites):
            _carry_site(site, site.demand_bps * SHARE_OF_BITS * sending[index])
            sending[index] = 1 - 0.7 * (1 - site.delivered) * TUNNELLED


def _route_shares(routes: list[Route]) -> list[Values]:
    """Equal parts over the cheapest routes that were usable a tick ago; with none, packets go where they went."""
    usable = [np.prod([delayed(link.adjacent, 1) for link in route.links], axis=0) for route in routes]
    costs = np.array([np.where(ok, route.cost, 1_000 + route.cost) for route, ok in zip(routes, usable, strict=True)])
    chosen = costs == costs.min(axis=0)
    return list(chosen / chosen.sum(axis=0))


def _carry_site(site: Site, bps: Values) -> None:
    site.delivered, site.throughput_bps = np.zeros_like(bps), np.zeros(bps.shape[1])
    site.round_trip = np.zeros(bps.shape[1])
    for route, share in zip(site.routes, _route_shares(site.routes), strict=True):
        down, down_delay = _walk([link.far for link in reversed(route.links)], bps * share)
        up, up_delay = _walk([link.near for link in route.links], bps * share * UPLINK_SHARE)
        site.delivered += share * down * up
        site.throughput_bps += (bps * share * down * up).sum(axis=0)
        site.round_trip += share * (down_delay + up_delay)


def _walk(exits: list[Port], bps: Values) -> tuple[Values, Values]:
    """Send traffic out of each port in turn. Returns the share that survives, and the delay."""
    alive = np.ones_like(bps)
    delay = np.zeros(bps.shape[1])

    def lose(share: Values) -> Values:
        lost: Values = (bps * alive * share / (8 * PACKET_BYTES)).sum(axis=0)
        alive[:] *= 1 - share
        return lost

    for out in exits:
        into = out.peer
        out.device.discarded_bps += (bps * alive).sum(axis=0) * out.device.null_routed
        lose(out.device.null_routed)
        lose(1 - out.up)
        out.carried.out_discards += lose(np.where(out.mtu < PACKET_BYTES, 1.0, 0.0))
        load = ((bps * alive).sum(axis=0) + out.other_out_bps) / out.speed
        out.carried.out_discards += lose(1 - 1 / np.maximum(1, load))
        delay += 0.0004 + 0.04 * np.minimum(1, load) ** 16
        sent = (bps * alive).sum(axis=0)
        out.carried.out_bps += sent
        into.carried.in_bps += sent
        bit_errors = np.minimum(1e-3, 10 ** (-4 - 1.5 * (into.rx_power - RECEIVER_LIMIT)))
        into.carried.corrupt += lose(1 - (1 - bit_errors) ** (8 * PACKET_BYTES))
        into.carried.too_long += lose(np.where(into.mtu < PACKET_BYTES, 1.0, 0.0))
        into.carried.wrong_vlan += lose(1.0 * (into.vlan != out.vlan))
        into.carried.denied += lose(into.denies * TUNNELLED)
    return alive, delay
