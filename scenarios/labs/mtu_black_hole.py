"""A lowered MTU three hops away drops large packets in silence, while an innocent port flaps loudly next door."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import cycle, pairwise

from ops_rca_scenarios.labs.experiment import Experiment, app
from ops_rca_scenarios.labs.namespaces import Namespace, connect, namespace, scrape_relay
from ops_rca_scenarios.labs.processes import answers, program, run, running, scratch, wait_until

PATH = ("client", "r1", "r2", "r3", "r4", "server")
DECOY = "printer"
SERVER_ADDRESS = f"10.77.{len(PATH) - 1}.2"
NODE_PORT, APP_PORT = 9100, 9101
NODE_FLAGS = (
    f"--web.listen-address=127.0.0.1:{NODE_PORT}",
    "--web.disable-exporter-metrics",
    *(f"--collector.{name}" for name in ("disable-defaults", "netdev", "netclass", "netstat")),
    "--collector.netstat.fields=^(Ip_Frag.*|Ip_OutDiscards|Icmp_(In|Out)DestUnreachs|Tcp_RetransSegs|TcpExt_TCPTimeouts)$",
)
# A common "hardening" rule. It does no harm until a link has a smaller MTU than the ends.
NO_ICMP = """table ip hardening {
    chain output { type filter hook output priority 0; icmp type destination-unreachable drop; }
}"""


def build(devices: dict[str, Namespace]) -> list[dict[str, str]]:
    """Cable the devices, and return the topology. Link k has the subnet 10.77.k."""
    edges = [{"from": "r1", "from_port": "eth2", "to": DECOY, "to_port": "eth0"}]
    connect(devices["r1"], "eth2", devices[DECOY], "eth0", "10.77.99")
    for link, (near, far) in enumerate(pairwise(PATH), start=1):
        connect(devices[near], "eth1", devices[far], "eth0", f"10.77.{link}")
        edges.append({"from": near, "from_port": "eth1", "to": far, "to_port": "eth0"})
    for place, device in enumerate(PATH):
        for link in range(1, len(PATH)):
            if link not in (place, place + 1):
                gateway = f"10.77.{place}.1" if link < place else f"10.77.{place + 1}.2"
                devices[device].ip(f"route add 10.77.{link}.0/24 via {gateway}")
    for router in PATH[1:-1]:
        run(*devices[router].command(program("nft"), "-f", "-"), text=NO_ICMP)
    return edges


@contextmanager
def flapping(device: Namespace) -> Iterator[threading.Thread]:
    """Yields a thread that, once started, pulls the device's plug in and out."""
    over = threading.Event()

    def flap() -> None:
        for state in cycle(("down", "up")):
            device.ip(f"link set eth0 {state}")
            if over.wait(2):
                return

    thread = threading.Thread(target=flap, daemon=True)
    try:
        yield thread
    finally:
        over.set()
        if thread.is_alive():
            thread.join()


@contextmanager
def mtu_black_hole() -> Iterator[Experiment]:
    exporter = program("prometheus-node-exporter", "node_exporter")
    with ExitStack() as stack:
        folder = stack.enter_context(scratch())
        experiment = Experiment(
            folder,
            title="Transfers on client are timing out",
            entity="client",
            fault="r3's eth0 gets an MTU of 1400 and its ICMP is filtered, while a side port of r1 flaps",
            cause="r3",
            mechanism="mtu_mismatch",
        )
        devices = {device: stack.enter_context(namespace(device)) for device in (*PATH, DECOY)}
        experiment.set_topology(build(devices))

        def export(device: str, command: list[str], port: int, log_name: str) -> None:
            log = folder / f"{device}{log_name}.log"
            process = stack.enter_context(running(devices[device].command(*command), log))
            outside = stack.enter_context(scrape_relay(devices[device], port))
            wait_until(partial(answers, f"http://127.0.0.1:{outside}/metrics"), process, log)
            experiment.targets.append((device, outside))

        for device in PATH:
            export(device, [exporter, *NODE_FLAGS], NODE_PORT, "-exporter")
            experiment.logs[device] = folder / f"{device}.log"
        for router in PATH[1:-1]:
            monitor = devices[router].command(program("ip"), "-oneline", "monitor", "link")
            stack.enter_context(running(monitor, experiment.logs[router]))
        for device, role in (("server", "serve"), ("client", "fetch")):
            export(device, app("transfers", role, APP_PORT, SERVER_ADDRESS), APP_PORT, "")
        decoy = stack.enter_context(flapping(devices[DECOY]))

        def inject() -> None:
            decoy.start()
            experiment.record_change("r3", "config", "Update interface eth0", " interface eth0\n- mtu 1500\n+ mtu 1400")
            devices["r3"].ip("link set eth0 mtu 1400")

        experiment.inject = inject
        yield experiment
