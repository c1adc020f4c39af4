"""The frame of every page, and the escaping of what goes into it."""

import base64
import hashlib
import re
from datetime import datetime, tzinfo
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from ops_rca.model.audience import addressing, audience
from ops_rca.render.bearing import bearing
from ops_rca.render.outline import mark_of
from ops_rca.render.safe import plain
from ops_rca.report.wording import amount, fault, say

_TEMPLATES = Path(__file__).with_name("html_templates")


def render_page(template: str, zone: tzinfo, controls: str = "", /, **values: Any) -> str:
    """In the audience's language. `controls` is the service's own markup, which goes below a result's heading."""
    with addressing(zone=zone):
        page = _environment().get_template(template)
        return page.render(language=audience().language, controls=Markup(controls), **values)


def _when(moment: datetime, shape: str = "%Y-%m-%d %H:%M:%S") -> str:
    return f"{moment.astimezone(audience().zone):{shape}}"


def _host_of(link: str | None) -> str:
    """Empty unless the link is one to a web page."""
    return found[1] if (found := re.match(r"https?://([^/?#@\s]+)([/?#]|$)", link or "")) else ""


def _inert(value: object) -> object:
    """Escaping stops markup. This stops control characters and direction overrides."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return "\n".join(map(plain, value.split("\n")))
    return "" if value is None else value


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        finalize=_inert,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    script = (_TEMPLATES / "page.js").read_text(encoding="utf-8")
    environment.globals |= {
        "amount": amount,
        "bearing": bearing,
        "fault": fault,
        "host_of": _host_of,
        "mark_of": mark_of,
        "say": say,
        "when": _when,
        # The page's policy lets this one script run, and no other.
        "script": Markup(f"<script>{script}</script>"),
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    return environment
