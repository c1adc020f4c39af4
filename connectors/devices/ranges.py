"""Ranges of ports and addresses, as the filters of every vendor negate them."""

from collections.abc import Iterable

Range = tuple[int, int]
LAST_PORT = 65535
PROTOCOLS = {"1": "icmp", "2": "igmp", "6": "tcp", "17": "udp", "47": "gre", "50": "esp", "51": "ah", "58": "icmpv6"}
PROTOCOLS |= {"89": "ospf", "103": "pim", "112": "vrrp", "132": "sctp", "ospfigp": "ospf", "ipv6-icmp": "icmpv6"}
ICMP_TYPES = {"0": "echo-reply", "3": "destination-unreachable", "4": "source-quench", "5": "redirect"}
ICMP_TYPES |= {"8": "echo-request", "11": "time-exceeded", "12": "parameter-problem", "13": "timestamp-request"}


def complement(ranges: Iterable[Range], last: int = LAST_PORT) -> list[Range]:
    gaps, start = [], 0
    for low, high in sorted(ranges):
        if low > start:
            gaps.append((start, low - 1))
        start = max(start, high + 1)
    return [*gaps, (start, last)] if start <= last else gaps
