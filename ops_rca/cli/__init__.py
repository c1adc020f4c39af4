"""The `ops-rca` command."""

import importlib
import pkgutil
import sys

import typer

from ops_rca.cli import commands
from ops_rca.cli.startup import tune_process
from ops_rca_connectors.errors import InputError


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Find the cause of an incident with a checked evidence chain, or learn what to measure next.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(lambda: None)
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def main() -> None:
    tune_process()
    try:
        build_app()(prog_name="ops-rca")
    except InputError as error:
        from ops_rca.agent.redaction import Redactor

        text = Redactor.of().text(str(error))  # it may quote a URL or a row of a file
        message = "".join(char if char.isprintable() or char == "\n" else " " for char in text)
        print(f"ops-rca: {message}", file=sys.stderr)
        sys.exit(2)
