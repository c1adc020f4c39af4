"""The service's own pages, in the audience's language and zone. Runs and alerts are rows of its tables."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, tzinfo
from typing import Any, NamedTuple

from ops_rca.model.audience import audience
from ops_rca.model.report import Report
from ops_rca.render.html_page import render_page
from ops_rca.report.local_times import moment, shifted, zone_name


class Viewer(NamedTuple):
    root: str  # the way from this page to the service's root
    form_token: str | None  # None for the holder of a link, who gets no forms
    once: str  # makes a form that is sent twice count once


class QuestionForm(NamedTuple):
    zones: Mapping[str, tzinfo]  # of each source, in which it reads a time
    can_notify: bool
    typed: Mapping[str, str]
    error: str


class RunList(NamedTuple):
    runs: Sequence[Any]
    filters: Mapping[str, str]
    older: str | None


class Link(NamedTuple):
    url: str
    until: float
    is_renewed: bool


def render_run_list(
    question: QuestionForm, listing: RunList, capped: Sequence[Any], capped_count: int, viewer: Viewer
) -> str:
    return _render("runs.html", question=question, listing=listing, capped=capped, count=capped_count, viewer=viewer)


def render_capped_alerts(capped: Sequence[Any], count: int, older: str | None, viewer: Viewer) -> str:
    return _render("service_alerts.html", capped=capped, count=count, older=older, viewer=viewer)


def render_controls(run: Any, report: Report | None, link: Link, viewer: Viewer) -> str:
    """The part of a run's page that only the service has."""
    entities = (
        sorted({one.entity for one in report.candidates} | {one.entity for one in report.evidence}) if report else None
    )
    return _render("service_controls.html", run=run, entities=entities, link=link, viewer=viewer)


def render_unfinished(run: Any, notes: Sequence[str], controls: str) -> str:
    return _render("unfinished.html", controls, run=run, notes=notes)


def render_problem(title: str, reason: str, root: str) -> str:
    return _render("service_problem.html", title=title, reason=reason, root=root)


def _render(template: str, controls: str = "", /, **values: Any) -> str:
    zone = audience().zone

    def at(seconds: float) -> str:
        return f"{datetime.fromtimestamp(seconds, zone):%Y-%m-%d %H:%M}"

    def local(sentence: str, near: float) -> str:
        return shifted(sentence, zone, moment(near))

    def named(other: tzinfo = zone) -> str:
        """Without today's offset where it has a name, since a page's times may be of both summer and winter."""
        return zone_name(other, datetime.now(UTC)).split()[0]

    return render_page(template, zone, controls, at=at, local=local, zone_name=named, **values)
