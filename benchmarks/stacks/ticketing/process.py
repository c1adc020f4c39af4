"""One supervised program, with its output in a file."""

import os
import signal
import socket
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

from layout import Address


@dataclass
class Process:
    argv: list[str]
    log: Path
    address: Address
    env: dict[str, str] = field(default_factory=dict)
    pass_socket: bool = False
    child: subprocess.Popen[bytes] | None = None
    listener: socket.socket | None = None

    @property
    def pid(self) -> int:
        assert self.child
        return self.child.pid

    def start(self) -> None:
        env = {"PATH": os.environ["PATH"], "TZ": "UTC", **self.env}
        fds = []
        if self.pass_socket:
            self.listener = self.listener or socket.create_server(self.address)
            fds = [self.listener.fileno()]
            env["LISTEN_FD"] = str(fds[0])
        with self.log.open("ab") as out:
            self.child = subprocess.Popen(
                self.argv, env=env, cwd=self.log.parent, stdin=subprocess.DEVNULL, stdout=out, stderr=out, pass_fds=fds
            )
        self.wait_until_listening()

    def wait_until_listening(self) -> None:
        for _ in range(300):
            try:
                socket.create_connection(self.address, 1).close()
                return
            except OSError:
                time.sleep(0.2)
        raise RuntimeError(f"{self.argv[0]} does not listen on {self.address}: see {self.log}")

    def replace(self) -> None:
        """Start a new process on the same socket, then let the old one drain."""
        old = self.child
        self.start()
        time.sleep(1.5)
        if old:
            end(old, signal.SIGTERM)

    def send(self, number: signal.Signals) -> None:
        assert self.child
        self.child.send_signal(number)

    def stop(self, number: signal.Signals = signal.SIGTERM) -> None:
        if self.listener:
            self.listener.close()
        if self.child:
            end(self.child, number)
        self.child = self.listener = None


def end(child: subprocess.Popen[bytes], number: signal.Signals) -> None:
    child.send_signal(number)
    child.send_signal(signal.SIGCONT)
    try:
        child.wait(15)
    except subprocess.TimeoutExpired:
        child.kill()
        child.wait()
