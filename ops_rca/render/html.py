"""A result as one self-contained page, which fetches nothing and reads without its script."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, tzinfo
from functools import partial

from ops_rca.model.audience import addressing
from ops_rca.model.judgement import Review, Verification
from ops_rca.model.report import Candidate, Evidence, Link, Report, RootCause
from ops_rca.render.chat import own_actions
from ops_rca.render.html_charts import figure_of, period
from ops_rca.render.html_map import map_of
from ops_rca.render.html_page import render_page
from ops_rca.render.html_timeline import timeline_of
from ops_rca.render.outline import outline_of
from ops_rca.report.local_times import in_zone, zone_name
from ops_rca_connectors.query import Window

_SUMMARY_FACTS = 3


def render_html(result: Report | Verification | Review, zone: tzinfo = UTC, *, controls: str = "") -> str:
    with addressing(result.language, zone):
        if isinstance(result, Review):
            tally = Counter(edit.result for edit in result.edits).most_common()
            return render_page("review.html", zone, controls, review=in_zone(result, zone), tally=tally)
        if isinstance(result, Verification):
            at = next((one.window.end for one in result.evidence if one.window), 0)
            return render_page(
                "verification.html",
                zone,
                controls,
                verification=in_zone(result, zone),
                zone_name=zone_name(zone, datetime.fromtimestamp(at, UTC)),
                figure=partial(figure_of, changes=(), zone=zone),
            )
        return _report_page(in_zone(result, zone), zone, controls)


def _report_page(report: Report, zone: tzinfo, controls: str) -> str:
    incident, leads = report.incident, [candidate for candidate in report.candidates if candidate.status == "open"]
    stories: list[RootCause] | list[Candidate] = report.root_causes or leads[: report.verdict == "suspected"]
    return render_page(
        "report.html",
        zone,
        controls,
        report=report,
        headline=_as_sentence(report),
        summary=_summary(report),
        window=incident and period(Window(start=incident.start.timestamp(), end=incident.end.timestamp()), zone),
        zone_name=incident and zone_name(zone, incident.start),
        actions=own_actions(report),
        stories=stories,
        leads=leads[report.verdict == "suspected" :],
        timeline=timeline_of(report, zone),
        map=map_of(report, stories),
        cited=partial(_cited, report),
        charted=partial(_charted, report),
        overview=partial(_overview, report),
        figure=partial(figure_of, changes=report.changes, zone=zone if incident else None),
    )


def _cited(report: Report, ids: Iterable[str]) -> list[Evidence]:
    by_id = {evidence.id: evidence for evidence in report.evidence}
    return [by_id[key] for key in dict.fromkeys(ids) if key in by_id]


def _single_charts(report: Report, links: Iterable[Link], ids: Iterable[str] = ()) -> list[Evidence]:
    """Each chart alone, under the entity that it is about."""
    cited = _cited(report, [*(key for link in links for key in link.evidence), *ids])
    return [
        one.model_copy(update={"charts": [chart], "entity": chart.entity or one.entity})
        for one in cited
        for chart in one.charts
    ]


def _charted(report: Report, link: Link, chain: Sequence[Link]) -> list[Evidence]:
    """The link's charts, cause first. An end of it that has none borrows one from the rest of the chain."""
    own, rest = _single_charts(report, [link]), _single_charts(report, chain, report.symptom)
    for entity in {link.cause_entity, link.effect_entity} - {one.entity for one in own}:
        own += [one for one in rest if one.entity == entity][:1]
    return sorted(own, key=lambda one: one.entity != link.cause_entity)


def _overview(report: Report, chain: Sequence[Link]) -> list[Evidence]:
    """What the fault was named for, and then what each entity passed on, as a metric if there is one."""
    entities = dict.fromkeys(name for link in chain for name in (link.cause_entity, link.effect_entity))
    drawn = _single_charts(report, sorted(chain, key=lambda one: one.cause_entity == one.effect_entity), report.symptom)
    drawn.sort(key=lambda one: (one.source_kind != "metrics", one.charts[0].observer not in (None, one.entity)))
    faults = [one for one in _single_charts(report, chain[:1]) if one.source_kind == "metrics" and one.charts[0].onset]
    return [*faults[:1], *filter(None, (next((one for one in drawn if one.entity == name), None) for name in entities))]


def _summary(report: Report) -> str:
    outline = outline_of(report)
    lines = [f"{label}: {text}" for label, text in outline.summary]
    facts = [f"- {fact.entity}: {fact.summary}" for fact in report.facts[:_SUMMARY_FACTS]]
    return "\n".join([outline.title, *lines, *facts, *([f"ops-rca {report.run_id}"] if report.run_id else [])])


def _as_sentence(report: Report) -> str:
    """With a capital letter, unless it begins with a name."""
    names = [one.entity for one in report.evidence] + [one.entity for one in report.unknowns if one.entity]
    names += [one.entity for one in report.candidates]
    headline = report.headline
    return headline if headline.startswith(tuple(names)) else headline[:1].upper() + headline[1:]
