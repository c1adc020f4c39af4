"""Build the network, and carry out steps on it."""

import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from ops_rca_scenarios.labs.carrier import configs, layout, probes, steps
from ops_rca_scenarios.labs.carrier.layout import HOSTS, LINKS, ROUTERS, SITES, Link
from ops_rca_scenarios.labs.carrier.router import Router, nft
from ops_rca_scenarios.labs.namespaces import Namespace, namespace
from ops_rca_scenarios.labs.processes import program, run, running, scratch

_ROUTER_SETTINGS = (
    "net.ipv4.fib_multipath_hash_policy=1",
    "net.ipv4.conf.all.send_redirects=0",
    "net.ipv4.conf.default.send_redirects=0",
    "net.ipv4.icmp_errors_use_inbound_ifaddr=1",
)
# A socket's hash survives a veth, so with rehashing a stalled connection would pick another equal-cost path itself.
_HOST_SETTINGS = ("net.ipv4.ip_forward=0", "net.ipv4.ping_group_range=0 0", "net.core.txrehash=0")


def _plug(link: Link, device: str) -> str:
    return f"plug{link.number}-{link.devices.index(device)}"


def _batch(space: Namespace, lines: Sequence[str]) -> None:
    run(program("ip"), "-n", space.name, "-batch", "-", text="\n".join(lines) + "\n")


class Network:
    """Lives until `stack` is closed."""

    def __init__(self, stack: ExitStack, habits: configs.Habits) -> None:
        self._stack = stack
        self._folder = stack.enter_context(scratch("frr"))
        self._failures: list[Exception] = []
        self.spaces = {name: stack.enter_context(namespace(f"{habits.seed}-{name}")) for name in (*ROUTERS, *HOSTS)}
        # Every cable is a bridge in here, where it can be cut or made lossy without either end being touched.
        self._plant = stack.enter_context(namespace(f"{habits.seed}-plant"))
        self.routers = {name: Router(name, self.spaces[name], self._folder / name) for name in ROUTERS}
        self.dark: set[str] = set()
        # Through a process that lives in a namespace, its /proc and /sys can be read without entering it.
        self.inside: dict[str, Path] = {}
        self._cable()
        for name, router in self.routers.items():
            nft(router.space, "-f", "-", text=configs.nft(habits))
            router.start(stack, configs.frr(name, habits))
            self.inside[name] = self._start(name, name, [program("sleep"), "infinity"])
        for site in SITES:
            self.inside[site.host] = self._start(site.host, site.host, probes.agent_command(probes.jobs_of(site)))

    def _start(self, device: str, log: str, command: Sequence[str]) -> Path:
        process = running(self.spaces[device].command(*command), self._folder / f"{log}.log")
        return Path("/proc", str(self._stack.enter_context(process).pid))

    def _cable(self) -> None:
        for name, space in self.spaces.items():
            run(*space.command(program("sysctl"), "-qew", *(_HOST_SETTINGS if name in HOSTS else _ROUTER_SETTINGS)))
        lines = []
        for link in LINKS:
            lines.append(f"link add cable{link.number} up type bridge mcast_snooping 0")
            for port in link.ends:
                plug, space = _plug(link, port.device), self.spaces[port.device]
                lines.append(f"link add {plug} mtu 9216 type veth peer name {port.name} mtu 1500 netns {space.name}")
                lines.append(f"link set {plug} master cable{link.number} up")
        _batch(self._plant, lines)
        for name, space in self.spaces.items():
            ports = [(link.near(name).name, configs.description(name, link)) for link in layout.links_of(name)]
            _batch(space, [f'link set {port} up alias "{alias}"' for port, alias in ports])
        for site in SITES:
            space, nic = self.spaces[site.host], layout.between(site.host, site.gateway).near(site.host).name
            _batch(space, [f"address add {site.address}/24 dev {nic}", f"route add default via {site.net()}.1"])
            # With offloading, oversized packets would cross a cable whatever its MTU.
            run(*space.command(program("ethtool"), "-K", nic, "tso", "off", "gso", "off"))

    def probes(self) -> list[probes.Probe]:
        return [probe for site in SITES for probe in probes.read(site, self._folder / f"{site.host}.log")]

    def in_background(self, work: Callable[[threading.Event], None]) -> None:
        """Run `work` until the event that it is given is set. `check` raises whatever ended it early."""
        over = threading.Event()

        def guarded() -> None:
            try:
                work(over)
            except Exception as error:  # noqa: BLE001
                self._failures.append(error)

        thread = threading.Thread(target=guarded)
        thread.start()
        self._stack.callback(thread.join)
        self._stack.callback(over.set)

    def check(self) -> None:
        if self._failures:
            raise self._failures[0]

    def state_edited_by(self, edit: steps.Edit) -> tuple[str, str]:
        """The name and text of what a change record would show a diff of."""
        router = self.routers[edit.router]
        match edit:
            case steps.Configure():
                return "frr.conf", router.running_config()
            case steps.Filter():
                return "nftables.conf", nft(router.space, "--stateless", "list", "ruleset")
            case steps.SetMtu():
                ports = [link.near(edit.router).name for link in layout.links_of(edit.router)]
                folder = self.inside[edit.router] / "root/sys/class/net"
                return "interfaces", "".join(f"iface {p}\n    mtu {(folder / p / 'mtu').read_text()}" for p in ports)

    def apply(self, step: steps.Step) -> None:
        match step:
            case steps.Configure(router, lines):
                self.routers[router].configure(lines)
            case steps.Filter(router, chain, rule):
                nft(self.spaces[router], "-f", "-", text=f"add rule inet guard {chain} {rule}\n")
            case steps.SetMtu(router, ports, mtu):
                _batch(self.spaces[router], [f"link set {port} mtu {mtu}" for port in ports])
            case steps.Cut(link):
                self._carrier(link, "down")
            case steps.Flap():
                self.in_background(lambda over: self._flap(step, over))
            case steps.Lose(link, senders, match):
                for plug in (_plug(link, sender) for sender in senders):
                    hook = f'type filter hook ingress device "{plug}" priority 0'
                    nft(self._plant, f"table netdev damage {{ chain {plug} {{ {hook}; {match} drop; }}; }}")
            case steps.Kill(router, daemon):
                self.routers[router].daemons[daemon].kill()
            case steps.Darken(router, keeps_carrier):
                self.dark.add(router)
                for link in layout.links_of(router):
                    self.apply(steps.Lose(link, link.devices, "") if keeps_carrier else steps.Cut(link))
                for process in self.routers[router].daemons.values():
                    process.kill()
            case steps.Chatter(source, target):
                job = ("chatter", target.address, configs.BLOCKED_PORT)
                self._start(source.host, "chatter", probes.agent_command([job]))

    def _carrier(self, link: Link, state: str) -> None:
        _batch(self._plant, [f"link set {_plug(link, device)} {state}" for device in link.devices])

    def _flap(self, flap: steps.Flap, over: threading.Event) -> None:
        while not over.is_set():
            self._carrier(flap.link, "down")
            over.wait(flap.down)
            self._carrier(flap.link, "up")
            over.wait(flap.up)
