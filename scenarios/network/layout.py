"""A randomly named and shaped mobile network.

                              / plane A: 3 or 4 routers \\           / UPF
    gNB - cell site - access                              gateway  -  AMF - UDM
                              \\ plane B: 3 or 4 routers /     |
                                                 second gNB - access

The planes either share the load at equal cost, or B stands by. Either way B alone is too small, as protection paths
often are. Routers also have side links that carry none of this traffic.
"""

import random
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from ops_rca_scenarios.network import core_telemetry, telemetry
from ops_rca_scenarios.network.core import Core
from ops_rca_scenarios.network.equipment import Device, Link, Port
from ops_rca_scenarios.network.forwarding import LARGE, Route, Site, forward
from ops_rca_scenarios.recording import Recording, Values

Symptom = Literal["session_timeouts", "registration_failures"]

GIGABIT = 1e9
PORT_NAMES = {
    "cisco": "{kind}0/0/{number}",
    "juniper": "{short}-0/0/{number}",
    "huawei": "GigabitEthernet0/{slot}/{number}",
    "frr": "swp{number}",
    "host": "eth{number}",
}


@dataclass(frozen=True)
class Shape:
    equal_cost: bool | None = None
    snmp_every: int | None = None  # seconds; None leaves the telemetry to chance


class Network:
    def __init__(self, seed: int, shape: Shape) -> None:
        self.rng = rng = random.Random(seed)
        self.shape = shape
        stretch = 3 if shape.snmp_every else 1
        self.onset = rng.uniform(2_100, 2_900) * stretch
        seconds = self.onset + rng.uniform(1_000, 1_300) * min(2, stretch)
        self.recording = Recording(random.Random(rng.random()), seconds, 5, 30)
        self.devices: list[Device] = []
        self.links: list[Link] = []
        self._city = rng.choice(("hz", "wh", "cd", "nj", "fra", "lis", "osl", "syd"))
        self._vendors = rng.sample(("cisco", "juniper", "huawei", *(() if shape.snmp_every else ("frr",))), 2)
        self._telemetry = "snmp" if shape.snmp_every else rng.choice(("snmp", "openconfig"))
        self._numbers = rng.sample(range(2, 250), 40)
        coin = rng.random() < 0.4
        self.equal_cost = coin if shape.equal_cost is None else shape.equal_cost
        self._build()
        self.core = Core(rng.uniform(60, 120) * self.recording.drift(0.05))

    def _build(self) -> None:
        rng = self.rng
        station, access, gateway = self._device("gnb", host=True), self._device("acc"), self._device("dcgw")
        self.tail = self._chain([station, self._device("csg"), access], 10)
        roles = ["agg", "pe", *["p"] * rng.randint(1, 2)]
        self.plane, standby = (
            self._chain([access, *map(self._device, roles), gateway], speed, routed=True)
            for speed in (1 if self.equal_cost else 10, 1)
        )
        self.upf, self.amf, self.udm = (self._device(role, host=True) for role in ("upf", "amf", "udm"))
        last = self._chain([gateway, self.upf], 100)
        signalling = self._chain([gateway, self.amf], 10)[0]
        signalling.near.other_out_bps = signalling.far.other_out_bps = 2e6 * self.recording.drift(0.05)
        routes = [
            Route(self.tail + self.plane + last, 10),
            Route(self.tail + standby + last, 10 if self.equal_cost else 50),
        ]
        self.site = Site(station, routes, rng.uniform(1.45, 1.6) * GIGABIT * self.recording.drift(0.03))
        other = self._chain([self._device("gnb", host=True), self._device("acc"), gateway], 10)
        demand = rng.uniform(0.5, 2) * GIGABIT * self.recording.drift(0.03)
        self.sites = [self.site, Site(other[0].near.device, [Route(other + last, 10)], demand)]
        hubs = rng.sample([link.far.device for link in self.plane[:-1]], 2)
        self.side_links = [self._chain([self._device(rng.choice(("lab", "oam", "ent"))), hub], 1)[0] for hub in hubs]
        for link in self.side_links:
            link.near.other_out_bps = link.far.other_out_bps = rng.uniform(1e6, 3e7) * self.recording.drift(0.1)

    def _device(self, role: str, *, host: bool = False) -> Device:
        vendor = "host" if host else self.rng.choice(self._vendors)
        number = self._numbers.pop()
        kind = "linux" if vendor in ("host", "frr") else self._telemetry
        device = Device(f"{self._city}-{role}-{number}", vendor, kind, f"192.0.2.{number}", len(self.recording.times))
        self.devices.append(device)
        return device

    def port(self, device: Device, gigabits: int) -> Port:
        kind, short = {1: ("GigabitEthernet", "ge"), 10: ("TenGigabitEthernet", "xe"), 100: ("HundredGigE", "et")}[
            gigabits
        ]
        number = 4 * len(device.ports) + self.rng.randint(0, 3)
        name = PORT_NAMES[device.vendor].format(kind=kind, short=short, slot=len(str(gigabits)), number=number)
        return Port(device, name, gigabits * GIGABIT)

    def _chain(self, devices: list[Device], gigabits: int, *, routed: bool = False) -> list[Link]:
        links = []
        for index, (near, far) in enumerate(pairwise(devices)):
            # The provider edge peers with the backbone by BGP; the other routed links run OSPF.
            protocol = ("bgp" if index == 2 else "ospf") if routed else None
            link = Link(self.port(near, gigabits), self.port(far, gigabits), protocol)
            for port in (link.near, link.far):
                port.rx_power += self.rng.uniform(-3, 3)
            links.append(link)
        self.links += links
        return links

    def during(self, start: float, end: float = np.inf) -> Values:
        return ((self.recording.times >= start) & (self.recording.times < end)).astype(np.float64)

    def configure(self, at: float, port: Port, edit: str, summary: str | None, **fields: object) -> None:
        """Log a configuration change on the device and, given a summary, keep a change record of it."""
        device = port.device
        fields |= {"port": port.name, "peer": port.peer.device.address}
        diff = telemetry.say(f"diff_{edit}", device).format_map(fields)
        command = next(line[1:].strip() for line in reversed(diff.splitlines()) if line.startswith("+"))
        self.recording.log(at, device.name, telemetry.say("configured", device), command=command)
        if summary:
            self.recording.change(at, device.name, "config", summary, diff)

    def flap(self, link: Link, start: float, end: float) -> None:
        while start < end:
            down_for = self.rng.uniform(6, 20)
            link.carrier *= 1 - self.during(start, start + down_for)
            start += down_for + self.rng.uniform(15, 50)

    def add_decoys(self) -> None:
        """Beside the path a link flaps loudly and an MTU is changed; on it, a description is edited."""
        rng = self.rng
        flapping, resized = self.side_links
        self.flap(flapping, self.onset + rng.uniform(-400, 60), self.recording.seconds)
        if rng.random() < 0.5:
            at = self.onset + rng.uniform(-400, 0)
            resized.near.mtu[self.during(at) > 0] = 1_500
            self.configure(at, resized.near, "mtu", "Align port settings", mtu=1_500)
        edited = rng.choice(self.plane).near
        self.configure(self.onset + rng.uniform(-400, 0), edited, "description", "Update a port description")

    def path_from(self, device: Device) -> list[str]:
        devices = self.site.routes[0].devices
        return [each.name for each in reversed(devices[: devices.index(device) + 1])]

    def run(self) -> None:
        recording = self.recording
        forward(self.sites, self.devices)
        self.core.run(recording.tick)
        for device in self.devices:
            if device.telemetry == "snmp":
                recording.poll(device.name, self.shape.snmp_every or 60)
            telemetry.export_device(recording, device)
        for link in self.links:
            near, far = link.near, link.far
            recording.edge(near.device.name, far.device.name, from_port=near.name, to_port=far.name)
        for site in self.sites:
            core_telemetry.export_site(recording, site, self.core, self.amf.name)
        core_telemetry.export_core(recording, self.core, self.amf.name, self.udm.name)
        core_telemetry.export_user_plane(recording, self.upf.name, self.sites)

    def alert(self, symptom: Symptom, *, false_alarm: bool = False) -> None:
        name = self.site.device.name
        if symptom == "session_timeouts":
            title, firing = f"Subscribers on {name} report timeouts", self.site.delivered[LARGE] < 0.95
        else:
            title, firing = f"Subscribers on {name} cannot register", self.core["accepted"] < 0.8 * self.core["asked"]
        polled = self.onset + (self.shape.snmp_every or 0)
        self.recording.alert(title, name, None if false_alarm else firing, polled)
