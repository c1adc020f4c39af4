"""`ops-rca demo`."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from ops_rca.cli.output import Format, FormatOption, emit, progress_printer, say
from ops_rca.cli.source_options import LanguageOption, ZoneOption
from ops_rca_connectors.errors import InputError

_SHORT_NAMES = {"mtu": "mtu_mismatch", "mtu_black_hole": "mtu_mismatch", "blind": "blind_spot"}
_SEED = 1


def demo(
    scenario: Annotated[
        str, typer.Argument(help="retry_storm, mtu_black_hole, blind, carrier, or any scenario of `ops-rca simulate`.")
    ] = "retry_storm",
    format: FormatOption = Format.text,
    language: LanguageOption = None,
    timezone: ZoneOption = None,
) -> None:
    """Diagnose a simulated incident, or a recorded one. Needs no model, key or server."""
    import ops_rca_scenarios as scenarios
    from ops_rca.api.diagnosis import diagnose
    from ops_rca.config import load_settings
    from ops_rca.model.audience import addressing
    from ops_rca.report import wording

    name = scenario.lower().replace("-", "_")
    name = _SHORT_NAMES.get(name, name)
    if name not in (*scenarios.RECORDED, *scenarios.NAMES):
        raise InputError(f"no scenario is called {scenario!r}; try retry_storm, mtu_black_hole, blind or carrier")
    settings = load_settings(language=language, timezone=timezone)
    with tempfile.TemporaryDirectory() as scratch, addressing(settings.language):
        say(wording.say("cli.recorded" if name in scenarios.RECORDED else "cli.simulating", name=name))
        bundle = scenarios.RECORDED.get(name) or scenarios.simulate(name, _SEED, Path(scratch) / "incident")
        emit(diagnose(bundle=bundle, language=settings.language, progress=progress_printer()), format, settings.zone)


def register(app: typer.Typer) -> None:
    app.command()(demo)
