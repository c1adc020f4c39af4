"""Who is cabled to whom, and under which addresses.

    shop - gw-tamarind - lis-er1 === bru-cr1, zrh-cr1 === vie-er1 - gw-quillon - ledger
                                        |        :
                              vault -  ham-ar1 ..:
                                        |
                                     osl-er1 - gw-norvik - depot

Lisbon and Vienna reach each other over both cores at equal cost. Hamburg's link to Zurich and the link between the
cores are idle backups. Oslo and the customers have no backup.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

PROVIDER_AS = 64720
CUSTOMER_SPACE = "198.18.0.0/15"
LIS, VIE, OSL, HAM, BRU, ZRH = BACKBONE = ("lis-er1", "vie-er1", "osl-er1", "ham-ar1", "bru-cr1", "zrh-cr1")
REFLECTORS = (BRU, ZRH)
HTTP_PORT, DATABASE_PORT = 8080, 5432


@dataclass(frozen=True)
class Site:
    host: str
    gateway: str
    edge: str
    asn: int
    octet: int

    def net(self, offset: int = 0) -> str:
        """The first three octets of one of the site's four /24s. The host lives in the first."""
        return f"198.18.{self.octet + offset}"

    @property
    def address(self) -> str:
        return f"{self.net()}.20"

    @property
    def lan(self) -> str:
        return f"{self.net()}.0/24"

    @property
    def block(self) -> str:
        return f"{self.net()}.0/22"

    @property
    def tag(self) -> str:
        return self.gateway.removeprefix("gw-").upper()


SHOP, LEDGER, DEPOT, VAULT = SITES = (
    Site("shop", "gw-tamarind", LIS, 65110, 16),
    Site("ledger", "gw-quillon", VIE, 65240, 40),
    Site("depot", "gw-norvik", OSL, 4200000317, 72),
    Site("vault", HAM, HAM, PROVIDER_AS, 132),
)
CUSTOMERS = (SHOP, LEDGER, DEPOT)
# An old customer whose filters were never tightened, so that it can announce what is not its own.
UNFILTERED = DEPOT
GATEWAYS = tuple(site.gateway for site in CUSTOMERS)
ROUTERS = (*BACKBONE, *GATEWAYS)
HOSTS = tuple(site.host for site in SITES)


@dataclass(frozen=True)
class Port:
    device: str
    name: str
    address: str


@dataclass(frozen=True)
class Link:
    number: int
    ends: tuple[Port, Port]
    prefix_length: int
    cost: int | None  # None outside OSPF

    @property
    def devices(self) -> tuple[str, str]:
        return self.ends[0].device, self.ends[1].device

    def near(self, device: str) -> Port:
        return self.ends[self.devices.index(device)]

    def far(self, device: str) -> Port:
        return self.ends[1 - self.devices.index(device)]


def _cable() -> tuple[Link, ...]:
    links: list[Link] = []
    used: Counter[str] = Counter()

    def port(device: str, address: str) -> Port:
        used[device] += 1
        family = "swp" if device in BACKBONE else "ge0-" if device in GATEWAYS else "ens"
        return Port(device, f"{family}{used[device]}", address)

    def add(near: Port, far: Port, prefix_length: int, cost: int | None = None) -> None:
        links.append(Link(len(links), (near, far), prefix_length, cost))

    core = [(edge, reflector, 20) for edge in (LIS, VIE) for reflector in REFLECTORS]
    for place, (near, far, cost) in enumerate([*core, (HAM, BRU, 20), (HAM, ZRH, 90), (BRU, ZRH, 400), (OSL, HAM, 30)]):
        add(port(near, f"172.20.8.{2 * place}"), port(far, f"172.20.8.{2 * place + 1}"), 31, cost)
    for site in CUSTOMERS:
        add(port(site.edge, f"100.64.{site.octet}.1"), port(site.gateway, f"100.64.{site.octet}.2"), 30)
    for site in SITES:
        add(port(site.gateway, f"{site.net()}.1"), port(site.host, site.address), 24)
    return tuple(links)


LINKS = _cable()


def loopback(router: str) -> str:
    return f"172.31.0.{11 + ROUTERS.index(router)}"


def links_of(device: str) -> list[Link]:
    return [link for link in LINKS if device in link.devices]


def between(one: str, other: str) -> Link:
    return next(link for link in links_of(one) if other in link.devices)


def access(site: Site) -> Link:
    return between(site.edge, site.gateway)


TRUNK = between(OSL, HAM)
IDLE = (between(BRU, ZRH), between(HAM, ZRH))


def paths(source: Site, target: Site) -> list[tuple[str, ...]]:
    """The cheapest sequences of routers from one site to another."""

    def walk(path: tuple[str, ...], cost: int) -> Iterator[tuple[int, tuple[str, ...]]]:
        if path[-1] == target.gateway:
            yield cost, path
            return
        for link in links_of(path[-1]):
            if (step := link.far(path[-1]).device) not in path:
                yield from walk((*path, step), cost + (link.cost or 0))

    found = sorted(walk((source.gateway,), 0))
    return [path for cost, path in found if cost == found[0][0]]
