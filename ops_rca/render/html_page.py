"""The frame of every page, and the escaping of what goes into it."""

from datetime import datetime, tzinfo
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

from ops_rca.render.bearing import bearing
from ops_rca.render.safe import plain
from ops_rca.report.wording import say

OUTCOMES = {
    "confirmed": "Cause confirmed",
    "suspected": "Not confirmed",
    "unknown": "Cause unknown",
    "no_incident": "No incident seen",
    "supported": "Supported",
    "symptom": "A symptom, not the cause",
    "refuted": "Refuted",
}


def render_page(template: str, zone: tzinfo, controls: str = "", /, **values: Any) -> str:
    """In the audience's language. `controls` is the service's own markup, which goes below a result's heading."""

    def when(moment: datetime, shape: str = "%Y-%m-%d %H:%M:%S") -> str:
        return f"{moment.astimezone(zone):{shape}}"

    page = _environment().get_template(template)
    return page.render(when=when, outcomes=OUTCOMES, controls=Markup(controls), **values)


def _inert(value: object) -> object:
    """Escaping stops markup. This stops control characters and direction overrides."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return "\n".join(map(plain, value.split("\n")))
    return "" if value is None else value


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ops_rca.render", "html_templates"),
        autoescape=True,
        finalize=_inert,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"say": say, "bearing": bearing}
    return environment
