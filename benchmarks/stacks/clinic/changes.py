"""Changes made to a running stack, each with the record a team would keep of it."""

import itertools
import signal
from collections.abc import Iterator
from contextlib import contextmanager

from stack import ETC, Stack, sql

TICKETS = itertools.count(2114, 3)
NOTICES = itertools.cycle(["Flu jabs available", "Closed on 1 January", "Car park B is shut", "New opening hours"])


def note(stack: Stack, entity: str, kind: str, summary: str, diff: str = "", guilty: bool = False) -> None:
    stack.journal.add("changes", entity=entity, kind=kind, summary=summary, diff=diff, guilty=guilty)


def release(stack: Stack, service: str, version: str, build: str, summary: str, guilty: bool = False) -> None:
    """Install a build and restart. An empty summary leaves no record."""
    if summary:
        diff = f"-image: clinic/{service}:{stack.versions[service]}\n+image: clinic/{service}:{version}"
        note(stack, service, "deploy", summary, diff, guilty)
    stack.versions[service] = version
    stack.install(service, build)
    stack.restart(service)


def next_version(stack: Stack, service: str) -> str:
    major, minor, _ = stack.versions[service].split(".")
    released = [change for change in stack.journal.read("changes") if change["entity"] == service]
    rolled_back = sum(change["summary"].startswith("Roll back") for change in released)
    return f"{major}.{int(minor) + 1 + rolled_back}.0"


def edit(stack: Stack, service: str, summary: str, guilty: bool = False, **values: str) -> None:
    diff = "\n".join(f"-{key}={stack.settings[service][key]}\n+{key}={value}" for key, value in values.items())
    note(stack, service, "config", summary, diff, guilty)
    stack.configure(service, **values)


def edit_apache(stack: Stack, summary: str, old: str, new: str, guilty: bool = False) -> None:
    path = ETC / "httpd.conf"
    text = path.read_text()
    diff = "\n".join(f"-{line}\n+{line.replace(old, new)}" for line in text.splitlines() if old in line)
    note(stack, "apache", "config", summary, diff, guilty)
    path.write_text(text.replace(old, new))
    stack.send("apache", signal.SIGUSR1)


@contextmanager
def bad_release(stack: Stack, service: str, build: str, subject: str = "") -> Iterator[None]:
    old, new = stack.versions[service], next_version(stack, service)
    release(stack, service, new, build, f"Deploy {service} {new}{subject}", guilty=True)
    yield
    release(stack, service, old, "stable", f"Roll back {service} to {old}")


@contextmanager
def bad_setting(stack: Stack, service: str, summary: str, restart: bool = False, **values: str) -> Iterator[None]:
    old = {key: stack.settings[service][key] for key in values}
    edit(stack, service, summary, guilty=True, **values)
    if restart:
        stack.restart(service)
    yield
    edit(stack, service, f"Revert {', '.join(values)}", **old)
    if restart:
        stack.restart(service)


def harmless(stack: Stack, name: str) -> None:
    """Make the harmless change `name`: `deploy SERVICE`, or the name of the component to adjust."""
    ticket = next(TICKETS)
    match name.split():
        case ["deploy", service]:
            version = next_version(stack, service)
            release(stack, service, version, "stable", f"Deploy {service} {version}")
        case ["portal"]:
            edit(stack, "portal", f"CL-{ticket} Update the home page notice", NOTICE=next(NOTICES))
        case ["records"]:
            size = int(stack.settings["records"]["PAGE_SIZE"]) + 5
            edit(stack, "records", f"CL-{ticket} Show {size} visits per page", PAGE_SIZE=str(size))
        case ["scheduling"]:
            size = int(stack.settings["scheduling"]["MAX_SLOTS"]) + 1
            edit(stack, "scheduling", f"CL-{ticket} Offer up to {size} slots a day", MAX_SLOTS=str(size))
        case ["notifier"]:
            delay = int(stack.settings["notifier"]["RETRY_DELAY"]) - 1
            edit(stack, "notifier", f"CL-{ticket} Retry failed messages sooner", RETRY_DELAY=str(delay))
        case ["apache"]:
            old = next(line for line in (ETC / "httpd.conf").read_text().splitlines() if "KeepAliveTimeout" in line)
            edit_apache(stack, f"CL-{ticket} Tune keep-alive", old, f"KeepAliveTimeout {int(old.split()[1]) + 2}")
        case ["mariadb"]:
            statement = f"CREATE TABLE clinic.survey_{ticket} (id INT PRIMARY KEY, score INT);"
            note(stack, "mariadb", "migration", f"CL-{ticket} Add a patient survey table", f"+{statement}")
            sql(statement)
        case _:
            raise ValueError(f"no harmless change named {name!r}")
