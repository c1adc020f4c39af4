"""A result as one self-contained page: no script, and nothing fetched."""

from collections.abc import Iterable, Sequence
from datetime import UTC, tzinfo
from functools import partial

from ops_rca.model.judgement import Review, Verification
from ops_rca.model.report import Candidate, Evidence, Link, Report, RootCause
from ops_rca.render import html_map
from ops_rca.render.chat import own_actions
from ops_rca.render.html_charts import MOST_PANELS, figure_of
from ops_rca.render.html_page import render_page
from ops_rca.render.outline import mark_of
from ops_rca.report.wording import amount


def render_html(result: Report | Verification | Review, zone: tzinfo = UTC, *, controls: str = "") -> str:
    """Times are in UTC, like those in the report's sentences. The window is also shown in `zone`."""
    if isinstance(result, Review):
        return render_page("review.html", UTC, controls, review=result)
    if isinstance(result, Verification):
        return render_page(
            "verification.html", UTC, controls, verification=result, figure=partial(figure_of, changes=(), zone=UTC)
        )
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

    return render_page(
        "report.html",
        UTC,
        controls,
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
