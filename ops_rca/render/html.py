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
from ops_rca.render.chat import own_actions
from ops_rca.render.html_charts import MOST_PANELS, figure_of
from ops_rca.render.outline import mark_of
from ops_rca.render.safe import plain
from ops_rca.report.wording import amount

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
    """Times are in UTC, like those in the report's sentences. The window is also shown in `zone`."""
    if isinstance(result, Review):
        return _render("review.html", UTC, review=result)
    if isinstance(result, Verification):
        return _render("verification.html", UTC, verification=result, figure=partial(figure_of, changes=(), zone=UTC))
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

    def overview(chain: Sequence[Link]) -> list[Evidence]:
        """One chart for each entity of the chain: what it passed on, as a metric if there is one."""
        entities = dict.fromkeys(name for link in chain for name in (link.cause_entity, link.effect_entity))
        links = sorted(chain, key=lambda link: link.cause_entity == link.effect_entity)
        drawn = cited([*(key for link in links for key in link.evidence), *result.symptom])
        drawn.sort(key=lambda evidence: evidence.source_kind != "metrics")
        firsts = [next((one for one in drawn if one.entity == name and one.charts), None) for name in entities]
        chosen = [one.model_copy(update={"charts": one.charts[:1]}) for one in firsts if one]
        return chosen if len(chosen) <= MOST_PANELS else [*chosen[: MOST_PANELS - 1], chosen[-1]]

    return _render(
        "report.html",
        UTC,
        local=_local_window(result, zone),
        report=result,
        actions=own_actions(result),
        stories=stories,
        leads=leads[result.verdict == "suspected" :],
        map=html_map.map_of(result, stories),
        box=html_map,
        cited=cited,
        mark_of=mark_of,
        amount=amount,
        charted=charted,
        overview=overview,
        headline=_as_sentence(result),
        figure=partial(figure_of, changes=result.changes, zone=UTC if result.incident else None),
    )


def render_run_list(runs: Sequence[Mapping[str, Any]], older: str | None, zone: tzinfo) -> str:
    return _render("runs.html", zone, runs=runs, older=older)


def render_unfinished(title: str, status: str, reason: str | None, notes: Sequence[str]) -> str:
    return _render("unfinished.html", UTC, title=title, status=status, reason=reason, notes=notes)


def _render(template: str, zone: tzinfo, **values: Any) -> str:
    def when(moment: datetime, shape: str = "%Y-%m-%d %H:%M:%S") -> str:
        return f"{moment.astimezone(zone):{shape}}"

    return _environment().get_template(template).render(when=when, outcomes=OUTCOMES, **values)


def _local_window(report: Report, zone: tzinfo) -> str:
    if not report.incident or not (start := report.incident.start.astimezone(zone)).utcoffset():
        return ""
    return f"{start:%H:%M} to {report.incident.end.astimezone(zone):%H:%M %Z}"


def _as_sentence(report: Report) -> str:
    """With a capital letter, unless it begins with a name."""
    names = [one.entity for one in report.evidence] + [one.entity for one in report.unknowns if one.entity]
    names += [one.entity for one in report.candidates]
    headline = report.headline
    return headline if headline.startswith(tuple(names)) else headline[:1].upper() + headline[1:]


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
