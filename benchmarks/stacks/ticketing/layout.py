"""Where each program of one copy of the stack listens, and who depends on whom."""

from typing import NamedTuple

FRONT_DOOR = "haproxy"
WORKER = "fulfilment"
PROBE = "tickets.example.com"
HOST = "app-host-1"
THIRD_PARTY = "cardhub"

# Name: (last byte of the address in the first copy, port). An exporter shares its program's address.
ENDPOINTS = {
    "haproxy": (1, 21080),
    "haproxy_exporter": (1, 21404),
    "web_1": (2, 21300),
    "web_2": (3, 21300),
    "inventory": (4, 21310),
    "orders": (5, 21320),
    "fulfilment": (6, 21330),
    "mariadb": (7, 21306),
    "mysqld_exporter": (7, 21104),
    "memcached": (8, 21211),
    "collectd": (8, 21103),
    "cardhub": (9, 21443),
    "node_exporter": (10, 21100),
    "blackbox": (11, 21115),
    "prometheus": (12, 21090),
}

CALLS = {
    PROBE: ["haproxy"],
    "haproxy": ["web"],
    "web": ["inventory", "orders", "memcached"],
    "inventory": ["mariadb", "memcached"],
    "orders": ["inventory", "mariadb", THIRD_PARTY],
    "fulfilment": ["inventory", "mariadb"],
}
ON_HOST = ["haproxy", "web", "inventory", "orders", "fulfilment", "mariadb", "memcached"]


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


def addresses(copy: int) -> dict[str, Address]:
    return {name: Address(f"127.0.11.{20 * copy + byte}", port) for name, (byte, port) in ENDPOINTS.items()}


def topology() -> dict[str, list[dict[str, str]]]:
    calls = [{"from": caller, "to": callee} for caller, callees in CALLS.items() for callee in callees]
    return {"edges": calls + [{"from": name, "to": HOST, "relation": "runs_on"} for name in ON_HOST]}
