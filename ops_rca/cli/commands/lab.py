"""`ops-rca lab`."""

import enum
import importlib.util
import signal
import sys
from typing import Annotated

import typer

from connectors.errors import InputError
from ops_rca.cli.output import emit, progress_printer, write


class Lab(enum.StrEnum):
    retry_storm = "retry-storm"
    mtu_black_hole = "mtu-black-hole"


def register(app: typer.Typer) -> None:
    app.command()(lab)


def lab(
    names: Annotated[list[Lab] | None, typer.Argument(metavar="[NAME]...", help="retry-storm, mtu-black-hole.")] = None,
    seconds: Annotated[int, typer.Option(min=20, max=3600, help="Length of the fault; twice that is healthy.")] = 60,
) -> None:
    """Cause real faults in throw-away servers on this machine, and diagnose them live. Exit 1 on a miss."""
    chosen = [str(name) for name in dict.fromkeys(names or Lab)]
    if sys.platform != "linux":
        raise InputError("The lab needs Linux.")
    if not all(importlib.util.find_spec(module) for module in ("pika", "psycopg", "prometheus_client")):
        raise InputError("The lab needs more packages: pip install '.[lab]' in a clone of ops-rca")

    from ops_rca.api.diagnosis import diagnose
    from ops_rca.config import Settings
    from scenarios.labs.processes import LabError
    from scenarios.labs.run import outage

    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))  # so that the servers are stopped
    results = []
    try:
        with outage(chosen, 2 * seconds, seconds, progress_printer()) as ongoing:
            for name, experiment in zip(chosen, ongoing.experiments, strict=True):
                # Default settings: the user's sources and logins have no business here.
                report = diagnose(experiment.title, config=Settings(), **ongoing.question(experiment))
                emit(report)
                results.append(
                    (name, *experiment.marked(report.verdict, [(c.entity, c.mechanism) for c in report.root_causes]))
                )
    except LabError as error:
        raise InputError(f"The lab cannot run: {error}") from None
    write(
        "\n" + "\n".join(f"{'found ' if is_right else 'MISSED'} {name}: {words}" for name, is_right, words in results)
    )
    if not all(is_right for _, is_right, _ in results):
        raise typer.Exit(1)
