"""A result as one self-contained page: no script, and nothing fetched."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, tzinfo
from functools import cache, partial
from typing import Any

import jinja2
from markupsafe import Markup

from ops_rca.model.judgement import Review, Verification
from ops_rca.model.report import Candidate, Evidence, Link, Report, RootCause
from ops_rca.render import html_map
from ops_rca.render.html_charts import figure_of
from ops_rca.render.safe import plain

OUTCOMES = {
    "confirmed": "Cause confirmed",
    "suspected": "Not confirmed",
    "unknown": "Cause unknown",
    "no_incident": "No incident seen",
    "supported": "Supported",
    "symptom": "A symptom, not the cause",
    "refuted": "Refuted",
}


def render_html(result: Report | Verification | Review, zone: tzinfo = UTC) -> str:
    if isinstance(result, Review):
        return _render("review.html", zone, review=result)
    if isinstance(result, Verification):
        return _render("verification.html", zone, verification=result, figure=partial(figure_of, changes=(), zone=zone))
    leads = [candidate for candidate in result.candidates if candidate.status == "open"]
    stories: list[RootCause] | list[Candidate] = result.root_causes or leads[: result.verdict == "suspected"]
    by_id = {evidence.id: evidence for evidence in result.evidence}

    def cited(ids: Iterable[str]) -> list[Evidence]:
        return [by_id[key] for key in dict.fromkeys(ids) if key in by_id]

    def charted(link: Link, chain: Sequence[Link]) -> list[Evidence]:
        """The link's evidence, cause first. An end of it that has no chart borrows one from the rest of the chain."""
        own = [evidence for evidence in cited(link.evidence) if evidence.charts]
        rest = cited([*(key for other in chain for key in other.evidence), *result.symptom])
        for entity in {link.cause_entity, link.effect_entity} - {evidence.entity for evidence in own}:
            own += [evidence for evidence in rest if evidence.entity == entity and evidence.charts][:1]
        return sorted(own, key=lambda evidence: evidence.entity != link.cause_entity)

    return _render(
        "report.html",
        zone,
        report=result,
        stories=stories,
        leads=leads[result.verdict == "suspected" :],
        map=html_map.map_of(result, stories),
        box=html_map,
        cited=cited,
        charted=charted,
        figure=partial(figure_of, changes=result.changes, zone=zone if result.incident else None),
    )


def render_run_list(runs: Sequence[Mapping[str, Any]], older: str | None, zone: tzinfo) -> str:
    return _render("runs.html", zone, runs=runs, older=older)


def render_unfinished(title: str, status: str, reason: str | None, notes: Sequence[str]) -> str:
    return _render("unfinished.html", UTC, title=title, status=status, reason=reason, notes=notes)


def _render(template: str, zone: tzinfo, **values: Any) -> str:
    def when(moment: datetime, shape: str = "%Y-%m-%d %H:%M:%S") -> str:
        return f"{moment.astimezone(zone):{shape}}"

    return _environment().get_template(template).render(when=when, outcomes=OUTCOMES, **values)


def _inert(value: object) -> object:
    """Escaping stops markup. This stops control characters and direction overrides."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return "\n".join(map(plain, value.split("\n")))
    return "" if value is None else value


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("ops_rca.render", "html_templates"),
        autoescape=True,
        finalize=_inert,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
