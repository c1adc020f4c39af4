"""The service's own pages."""

from collections.abc import Mapping, Sequence
from datetime import UTC, tzinfo
from typing import Any

from ops_rca.render.html_page import render_page


def render_run_list(runs: Sequence[Mapping[str, Any]], older: str | None, zone: tzinfo) -> str:
    return render_page("runs.html", zone, runs=runs, older=older)


def render_unfinished(title: str, status: str, reason: str | None, notes: Sequence[str]) -> str:
    return render_page("unfinished.html", UTC, title=title, status=status, reason=reason, notes=notes)
