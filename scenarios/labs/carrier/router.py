"""One router: its FRR daemons and its packet filter."""

import json
import re
import shutil
import socket
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from subprocess import Popen
from typing import Any

from ops_rca_scenarios.labs.carrier.layout import BACKBONE
from ops_rca_scenarios.labs.namespaces import Namespace
from ops_rca_scenarios.labs.processes import hand_over, program, run, running, wait_until

_LOG_LINE = re.compile(r"^(\d{4}/\d\d/\d\d \d\d:\d\d:\d\d\.\d+) (\w+): (.*)$", re.MULTILINE)


def nft(space: Namespace, *words: str, text: str | None = None) -> str:
    # Unlike `ip netns exec`, nsenter mounts nothing, which counts at several calls a second.
    return run(program("nsenter"), f"--net=/run/netns/{space.name}", program("nft"), *words, text=text)


class Router:
    def __init__(self, name: str, space: Namespace, folder: Path) -> None:
        self.name, self.space, self.folder = name, space, folder
        self.daemons: dict[str, Popen[bytes]] = {}

    def start(self, stack: ExitStack, config: str) -> None:
        self.folder.mkdir()
        # vtysh does not pass the name on, and BGP would give its peers the machine's.
        for file in ("name.conf", "vtysh.conf"):
            (self.folder / file).write_text(f"hostname {self.name}\n")
        (self.folder / "first.conf").write_text(config)
        hand_over(self.folder, "frr")
        stack.callback(self._remove_crash_buffers)
        for daemon in ("zebra", "staticd", "bgpd", *(["ospfd"] if self.name in BACKBONE else [])):
            command = self.space.command(
                program(f"/usr/lib/frr/{daemon}"),
                *("-f", f"{self.folder}/name.conf", "-i", f"{self.folder}/{daemon}.pid"),
                *("-z", f"{self.folder}/zserv.api", "--vty_socket", str(self.folder), "-P", "0"),
            )
            log = self.folder / f"{daemon}.log"
            self.daemons[daemon] = stack.enter_context(running(command, log, {"TZ": "UTC"}))
            wait_until((self.folder / f"{daemon}.vty").exists, self.daemons[daemon], log, 60)
        self._vtysh("-f", f"{self.folder}/first.conf")

    def _remove_crash_buffers(self) -> None:
        """FRR keeps these in a fixed place, and a killed daemon leaves them there."""
        for daemon, process in self.daemons.items():
            shutil.rmtree(f"/var/tmp/frr/{daemon}.{process.pid}", ignore_errors=True)

    def _vtysh(self, *words: str) -> str:
        return run(program("vtysh"), "--vty_socket", self.folder, "--config_dir", self.folder, *words)

    def configure(self, lines: tuple[str, ...]) -> None:
        self._vtysh(*(word for line in ("configure terminal", *lines) for word in ("-c", line)))

    def running_config(self) -> str:
        return self._vtysh("-c", "show running-config")

    def ruleset(self) -> str:
        return nft(self.space, "list", "ruleset")

    def ask(self, daemon: str, command: str) -> str:
        """A `show` command, sent straight to the daemon: starting vtysh costs a hundred times as much."""
        with socket.socket(socket.AF_UNIX) as vty:
            vty.settimeout(4)
            vty.connect(str(self.folder / f"{daemon}.vty"))
            vty.sendall(command.encode() + b"\0")
            reply = b""
            # A reply ends in three zeros and a status.
            while reply[-4:-1] != b"\0\0\0":
                if not (chunk := vty.recv(1 << 16)):
                    raise ConnectionResetError(f"{daemon} on {self.name} hung up")
                reply += chunk
        return reply[:-4].decode()

    def show(self, daemon: str, command: str) -> Any:
        return json.loads(self.ask(daemon, f"{command} json"))

    def log_lines(self) -> list[tuple[float, str, str]]:
        """The time, level and message of each line."""
        return [
            (datetime.strptime(stamp, "%Y/%m/%d %H:%M:%S.%f").replace(tzinfo=UTC).timestamp(), level, message)
            for daemon in self.daemons
            for stamp, level, message in _LOG_LINE.findall((self.folder / f"{daemon}.log").read_text(errors="replace"))
        ]
