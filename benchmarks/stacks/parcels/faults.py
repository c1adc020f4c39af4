"""The faults. Each is a context manager: entering injects it and leaving repairs it."""

import json
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from build import Release
from harmless import reprice
from stack import SPOOL, Stack, etcdctl, rabbitmqctl, wait_for

Injection = Callable[[Stack], AbstractContextManager[None]]


def injection(steps: Callable[..., Iterator[None]]) -> Callable[..., Injection]:
    """Let a fault take its parameters in the plan, and the stack later."""
    return lambda *args, **options: lambda stack: contextmanager(steps)(stack, *args, **options)


@contextmanager
def repeating(step: Callable[[], None]) -> Iterator[None]:
    done = threading.Event()

    def loop() -> None:
        while not done.is_set():
            step()

    thread = threading.Thread(target=loop, daemon=True)
    thread.start()
    yield
    done.set()
    thread.join()


@injection
def nothing(_: Stack) -> Iterator[None]:
    yield


@injection
def killed(stack: Stack, name: str, port: int) -> Iterator[None]:
    stack.processes[name].stop(signal.SIGKILL)
    yield
    stack.processes[name].start()
    wait_for(name, port)


@injection
def hung(stack: Stack, name: str) -> Iterator[None]:
    stack.processes[name].child.send_signal(signal.SIGSTOP)
    yield
    stack.processes[name].child.send_signal(signal.SIGCONT)


@injection
def starved(stack: Stack, name: str) -> Iterator[None]:
    def stall() -> None:
        stack.processes[name].child.send_signal(signal.SIGSTOP)
        time.sleep(1.3)
        stack.processes[name].child.send_signal(signal.SIGCONT)
        time.sleep(0.1)

    with repeating(stall):
        yield


@injection
def released(stack: Stack, release: Release, what: str | None, show_code: bool = False) -> Iterator[None]:
    """Deploy a faulty release. Without `what`, nobody records the deploy."""
    service = release.service
    old = stack.setting(service, "IMAGE_TAG")
    major, minor, _ = old.split(".")
    new = f"{major}.{int(minor) + 1}.0"
    if what:
        diff = release.diff() if show_code else f"-IMAGE_TAG={old}\n+IMAGE_TAG={new}"
        stack.note(service, "deploy", f"Deploy {service} {new}: {what}", diff)
    stack.roll(service, {"IMAGE_TAG": new}, release.name)
    yield
    if what:
        stack.note(service, "deploy", f"Roll {service} back to {old}", f"-IMAGE_TAG={new}\n+IMAGE_TAG={old}")
    stack.roll(service, {"IMAGE_TAG": old}, service)


@injection
def configured(stack: Stack, service: str, name: str, value: str, summary: str) -> Iterator[None]:
    old = stack.setting(service, name)
    stack.configure(service, name, value, summary)
    yield
    stack.configure(service, name, old, f"Restore {name} of {service}")


@injection
def wrong_secret(stack: Stack, service: str, name: str, value: str, summary: str | None) -> Iterator[None]:
    old = stack.setting(service, name)
    reference = f"{name}=secret://{service}/{name.lower()}"
    if summary:
        stack.note(service, "config", summary, f"-{reference}#v4\n+{reference}#v5")
    stack.roll(service, {name: value})
    yield
    if summary:
        stack.note(service, "config", f"Restore {name} of {service}", f"-{reference}#v5\n+{reference}#v4")
    stack.roll(service, {name: old})


@injection
def routed(stack: Stack, old: str, new: str, summary: str) -> Iterator[None]:
    stack.edit_routes(old, new, summary)
    yield
    stack.edit_routes(new, old, "Restore the previous routes file")


@injection
def carrier_set(stack: Stack, name: str, seconds: float) -> Iterator[None]:
    setattr(stack.carrier, name, seconds)
    yield
    setattr(stack.carrier, name, 0.0)


@injection
def backfill(stack: Stack) -> Iterator[None]:
    reprice(rows=50_000, workers=40)
    yield
    stack.processes["reports"].restart()


@injection
def store_quota_full(_: Stack) -> Iterator[None]:
    for part in range(40):
        if not etcdctl(f"put /imports/addresses/{part}", b"x" * 1_000_000, check=False):
            break
        time.sleep(0.1)
    yield
    revision = json.loads(etcdctl("del --prefix /imports/ -w json"))["header"]["revision"]
    for step in (f"compact --physical {revision}", "defrag", "alarm disarm"):
        etcdctl(step)


@injection
def broker_memory_alarm(_: Stack) -> Iterator[None]:
    rabbitmqctl("set_vm_memory_high_watermark", "absolute", "40MB")
    yield
    rabbitmqctl("set_vm_memory_high_watermark", "0.4")


@injection
def poison_message(_: Stack) -> Iterator[None]:
    """Queue a shipment that has no postcode, as a replay by hand might."""
    rabbitmqctl(
        "eval",
        'rabbit_basic:publish(rabbit_misc:r(<<"/">>, exchange, <<>>), <<"labels">>, [], '
        '<<"{\\"id\\": \\"PX0044120\\", \\"grams\\": 750}">>).',
    )
    yield
    rabbitmqctl("purge_queue", "labels")


@injection
def spool_full(_: Stack) -> Iterator[None]:
    filler = SPOOL / "printer.log"
    with suppress(OSError):
        filler.write_bytes(bytes(32 * 2**20))
    yield
    filler.unlink()


@injection
def descriptors_exhausted(_: Stack, name: str) -> Iterator[None]:
    """A client with no telemetry opens connections to a service and leaves them idle."""
    held: list[socket.socket] = []

    def leak() -> None:
        for _ in range(5 if len(held) < 300 else 0):
            with suppress(OSError):
                held.append(socket.create_connection((name, 8080), timeout=1))
        time.sleep(0.25)

    with repeating(leak):
        yield
    for connection in held:
        connection.close()
