"""Linux network namespaces that are joined to one another and to nothing else."""

import ctypes
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from ops_rca_scenarios.labs.processes import LabError, NotInstalled, program, run

_CLONE_NEWNET = 0x40000000


@dataclass(frozen=True)
class Namespace:
    name: str

    def command(self, *words: str) -> list[str]:
        return [program("ip"), "netns", "exec", self.name, *words]

    def ip(self, words: str) -> None:
        run(program("ip"), "-n", self.name, *words.split())


@contextmanager
def namespace(device: str) -> Iterator[Namespace]:
    ip, name = program("ip"), f"ops-rca-{os.getpid()}-{device}"
    try:
        run(ip, "netns", "add", name)
    except LabError as error:
        raise NotInstalled(f"network namespaces need root and a kernel that allows them: {error}") from None
    try:
        made = Namespace(name)
        made.ip("link set lo up")
        run(*made.command(program("sysctl"), "-qew", "net.ipv4.ip_forward=1", "net.ipv6.conf.default.disable_ipv6=1"))
        yield made
    finally:
        run(ip, "netns", "delete", name)


def connect(near: Namespace, near_port: str, far: Namespace, far_port: str, subnet: str) -> None:
    """A cable between two namespaces, whose ends get the addresses `subnet`.1 and `subnet`.2."""
    near.ip(f"link add {near_port} type veth peer name {far_port} netns {far.name}")
    for host, (side, port) in enumerate(((near, near_port), (far, far_port)), start=1):
        side.ip(f"address add {subnet}.{host}/24 dev {port}")
        side.ip(f"link set {port} up")
        # With offloading, oversized packets would cross the cable whatever its MTU.
        run(*side.command(program("ethtool"), "-K", port, "tso", "off", "gso", "off"))


@contextmanager
def scrape_relay(inside: Namespace, port: int) -> Iterator[int]:
    """Offer a namespace's metrics on our loopback. It is the management network: the fault does not touch it."""

    def relay() -> None:
        # Only this thread moves, and the listener stays where it was made.
        with Path("/run/netns", inside.name).open() as handle:
            if ctypes.CDLL(None).setns(handle.fileno(), _CLONE_NEWNET):
                return
        with suppress(OSError):
            while True:
                scraper, _ = listener.accept()
                with scraper, suppress(OSError, HTTPException), closing(HTTPConnection("127.0.0.1", port, 5)) as target:
                    scraper.recv(65536)
                    target.request("GET", "/metrics")
                    body = target.getresponse().read()
                    scraper.sendall(b"HTTP/1.0 200 OK\r\nContent-Type: text/plain; version=0.0.4\r\n\r\n" + body)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, daemon=True).start()
        try:
            yield listener.getsockname()[1]
        finally:
            listener.shutdown(socket.SHUT_RDWR)
