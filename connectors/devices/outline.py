"""A configuration as a tree of numbered lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from ipaddress import IPv4Address, IPv4Network, IPv6Network, ip_interface
from itertools import takewhile
from typing import Literal

from ops_rca_connectors.devices.model import Dialect, Line, Setting
from ops_rca_connectors.devices.secrets import masked


class Unreadable(Exception):
    """What is wrong with a file. It never quotes the file, which holds secrets."""

    def __init__(self, cause: str, number: int | None = None) -> None:
        super().__init__(f", line {number}: {cause}" if number else f": {cause}")


class Incomplete(Exception):
    """Why a file is left out, while the run goes on without it."""

    status: Literal["blind", "truncated"] = "blind"


class TooLong(Incomplete):
    status = "truncated"


@dataclass
class Node:
    words: list[str]
    number: int
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)

    @cached_property
    def line(self) -> Line:
        under = (*self.parent.line.under, self.parent.line.text) if self.parent else ()
        # A file that is kept by hand may have a note after the command.
        command = takewhile(lambda word: word[0] not in "!#", masked(self.words).split())
        return Line(text=" ".join(command), number=self.number, under=under)

    @property
    def port_name(self) -> str:
        """Of an `interface` line, where people type `GigabitEthernet 0/1` as well."""
        return "".join(self.words[1:3]) if self.words[2:] and self.words[2][0].isdigit() else self.words[1]

    def setting(self, value: object = "yes") -> Setting:
        return Setting(value=str(value), line=self.line)

    def integer(self, word: str) -> int:
        if not word.isdecimal() or len(word) > 20:
            raise Unreadable("a number is expected", self.number)
        return int(word)

    def asn(self, word: str) -> int:
        high, _, low = word.rpartition(".")
        return self.integer(high or "0") * 2**16 + self.integer(low)

    def area(self, word: str) -> str:
        return str(IPv4Address(int(word) % 2**32)) if word.isdecimal() else self.address(word).partition("/")[0]

    def address(self, address: str, mask: str = "") -> str:
        """Such as 10.0.3.2/30. The mask may be a length."""
        try:
            return str(ip_interface(f"{address}/{mask}" if mask else address))
        except ValueError:
            raise Unreadable("an address or its mask is not valid", self.number) from None

    def network(self, address: str, mask: str = "") -> IPv4Network | IPv6Network:
        return ip_interface(self.address(address, mask)).network

    def wildcard(self, address: str, wildcard: str) -> IPv4Network | IPv6Network | None:
        """None if the mask has holes, so that no prefix says the same."""
        from netutils.ip import is_netmask, netmask_to_cidr

        mask = str(IPv4Address(int(self.network("0.0.0.0" if wildcard == "0" else wildcard)[0]) % 2**32 ^ (2**32 - 1)))
        if mask == "0.0.0.0":  # which netutils does not take for a mask
            return self.network(address, "0")
        return self.network(address, str(netmask_to_cidr(mask))) if is_netmask(mask) else None


def is_address(word: str) -> bool:
    try:
        ip_interface(word)
    except ValueError:
        return False
    return True


def after(words: list[str], keyword: str) -> str | None:
    return words[words.index(keyword) + 1] if keyword in words[:-1] else None


def outline(text: str, dialect: Dialect) -> list[Node]:
    """The outermost lines."""
    top: list[Node] = []
    path: list[Node] = []
    for line, depth, number in _nested(text, dialect):
        del path[depth:]
        # VRP indents its global commands under the `#` that parts two sections.
        parent = next((node for node in reversed(path) if node.words[0][0] != "#"), None)
        path.append(Node(line.split(), number, parent))
        (parent.children if parent else top).append(path[-1])
    # Such lines would belong to nothing, and the device would seem to have no address and no neighbour.
    if stray := next((node for node in top if _is_inner(node.words)), None):
        raise Unreadable(
            "this line has lost its indentation; save the configuration as the device prints it", stray.number
        )
    return top


def _is_inner(words: list[str]) -> bool:
    return words[:2] == ["ip", "address"] or (
        words[0] in ("neighbor", "peer") and bool({"remote-as", "as-number"} & {*words})
    )


def _nested(text: str, dialect: Dialect) -> Iterator[tuple[str, int, int]]:
    from netutils.config.parser import BaseSpaceConfigParser, CiscoConfigParser

    class Plain(BaseSpaceConfigParser):
        comment_chars = ["!", "#"] if dialect == "frr" else []
        banner_start = []

    if dialect == "ios":
        # The parser would miss the end of a banner that is on a line like a comment, or on the banner's own.
        text = re.sub(r"(?m)^ *!.*\^C *$", "^C", re.sub(r"(?m)^banner \S+ ([^^\s]).*\1 *$", "", text))
    try:
        # The parser refuses a text that begins with an indented line.
        parsed = (CiscoConfigParser if dialect == "ios" else Plain)(f"start\n{text}").config_lines[1:]
    except (ValueError, IndexError):
        raise Unreadable("a banner does not end; the configuration seems to be cut off") from None
    numbered = enumerate(text.split("\n"), 1)
    for entry in parsed:
        # The parser keeps no line numbers, but it keeps the order. A banner's text is one entry of many lines.
        parts = entry.config_line.split("\n")
        numbers = [next((n for n, raw in numbered if raw.startswith(part.removesuffix("^C"))), 0) for part in parts]
        if len(parts) == 1 and entry.config_line.strip():
            yield entry.config_line, len(entry.parents), numbers[0]
