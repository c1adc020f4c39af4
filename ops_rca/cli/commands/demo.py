"""`ops-rca demo`."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from ops_rca.cli.output import Format, FormatOption, emit, progress_printer, say
from ops_rca_connectors.errors import InputError

_SHORT_NAMES = {"mtu": "mtu_mismatch", "mtu_black_hole": "mtu_mismatch", "blind": "blind_spot"}
_SEED = 1


def demo(
    scenario: Annotated[
        str, typer.Argument(help="retry_storm, mtu_black_hole, blind, carrier, or any scenario of `ops-rca simulate`.")
    ] = "retry_storm",
    format: FormatOption = Format.text,
) -> None:
    """Diagnose a simulated incident, or a recorded one. Needs no model, key or server."""
    import ops_rca_scenarios as scenarios
    from ops_rca.api.diagnosis import diagnose

    name = scenario.lower().replace("-", "_")
    name = _SHORT_NAMES.get(name, name)
    if name in scenarios.RECORDED:
        say(f"Opening {name}, which was recorded from real routers; the engine sees only their telemetry and state.")
        emit(diagnose(bundle=scenarios.RECORDED[name], progress=progress_printer()), format)
        return
    if name not in scenarios.NAMES:
        raise InputError(f"no scenario is called {scenario!r}; try retry_storm, mtu_black_hole, blind or carrier")
    with tempfile.TemporaryDirectory() as scratch:
        say(f"Simulating {name}; the engine sees only its telemetry.")
        bundle = scenarios.simulate(name, _SEED, Path(scratch) / "incident")
        emit(diagnose(bundle=bundle, progress=progress_printer()), format)


def register(app: typer.Typer) -> None:
    app.command()(demo)
