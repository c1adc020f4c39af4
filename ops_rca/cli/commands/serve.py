"""`serve`, `worker` and `mcp`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ops_rca.cli.source_options import Sources, source_options
from ops_rca.server.extras import require
from ops_rca_connectors.registry import refuse_beside_bundle

if TYPE_CHECKING:
    from ops_rca.config import Settings

with_sources = source_options(without=("entity", "namespace", "start", "end"))


def register(app: typer.Typer) -> None:
    app.command()(serve)
    app.command()(worker)
    app.command()(mcp)


@with_sources
def serve(
    sources: Sources,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="The port to listen on.")] = 8080,
    no_worker: Annotated[bool, typer.Option("--no-worker", help="Leave all work to `ops-rca worker`.")] = False,
) -> None:
    """Run the HTTP API, the alert webhook and the chat bots."""
    require("server")
    settings, bundle = _settings(sources)
    from ops_rca.server import processes

    processes.serve(settings, bundle, host, port, take_jobs=not no_worker)


@with_sources
def worker(sources: Sources) -> None:
    """Take jobs from the service's database, with the same settings as `serve`."""
    require("server")
    settings, bundle = _settings(sources)
    from ops_rca.server import processes

    processes.work(settings, bundle)


@with_sources
def mcp(sources: Sources) -> None:
    """Offer diagnose, verify and review to other agents, over MCP on standard input and output."""
    require("mcp")
    settings, bundle = _settings(sources)
    from ops_rca.server import sources as configured
    from ops_rca.server.mcp import build_server
    from ops_rca.server.options import ServerOptions

    choices = configured.Sources(settings, ServerOptions.read(settings.server), bundle)
    choices.check()
    build_server(choices).run()


def _settings(sources: Sources) -> "tuple[Settings, Path | None]":
    from ops_rca.config import load_settings

    bundle = sources.pop("bundle", None)
    if bundle:
        refuse_beside_bundle(sources)
    return load_settings(sources.pop("config", None), **sources), bundle
