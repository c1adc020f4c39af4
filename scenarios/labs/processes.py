"""Start programs that are certain to be stopped again."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import requests


class LabError(RuntimeError):
    """A program did not do what the lab needs."""


class NotInstalled(LabError):
    """A program or a privilege is missing."""


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen[bytes]
    log: Path


def program(*names: str) -> str:
    for name in names:
        if found := shutil.which(name) or shutil.which(name, path="/usr/sbin:/sbin"):
            return found
    raise NotInstalled(f"{Path(names[0]).name} is not installed (.ci/install-servers installs it)")


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return int(listener.getsockname()[1])


@contextmanager
def scratch(owner: str | None = None) -> Iterator[Path]:
    """A temporary folder, given to `owner` when we are root."""
    with tempfile.TemporaryDirectory(prefix="ops-rca-", ignore_cleanup_errors=True) as name:
        hand_over(Path(name), owner)
        yield Path(name)


def hand_over(folder: Path, owner: str | None) -> None:
    if owner and os.geteuid() == 0:
        for path in (folder, *folder.rglob("*")):
            shutil.chown(path, owner)


def as_user(user: str) -> list[str]:
    """A command prefix for servers that refuse to run as root."""
    if os.geteuid() != 0:
        return []
    return [program("setpriv"), f"--reuid={user}", f"--regid={pwd.getpwnam(user).pw_gid}", "--clear-groups"]


def run(*command: str | Path, text: str | None = None, folder: Path | None = None) -> str:
    done = subprocess.run(command, input=text, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise LabError(f"`{' '.join(map(str, command))}` failed: {(done.stderr or done.stdout).strip()[-600:]}")
    return done.stdout


@contextmanager
def running(
    command: Sequence[str | Path], log: Path, env: Mapping[str, str] | None = None, stop: int = signal.SIGKILL
) -> Iterator[subprocess.Popen[bytes]]:
    """Run a command in a process group of its own, and end that group on leaving."""
    with log.open("ab") as output:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=log.parent,
            env={**os.environ, **(env or {})},
            start_new_session=True,
        )
    try:
        yield process
    finally:
        for ending in (stop, signal.SIGKILL):
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                if process.poll() is None:
                    os.killpg(process.pid, ending)
                    process.wait(10)


def wait_until(ready: Callable[[], object], process: subprocess.Popen[bytes], log: Path, seconds: float = 240) -> None:
    deadline = time.monotonic() + seconds
    while not ready():
        if process.poll() is not None or time.monotonic() > deadline:
            raise LabError(f"{log.stem} did not start: {log.read_text(errors='replace').strip()[-1500:]}")
        time.sleep(0.05)


def answers(url: str) -> bool:
    try:
        return requests.get(url, timeout=5).ok
    except requests.RequestException:
        return False
