"""Links that open a query over a window: in Prometheus, Grafana, Kibana or OpenSearch Dashboards."""

import json
import re
from datetime import UTC, datetime
from functools import lru_cache
from typing import Annotated, Any, Literal
from urllib.parse import quote, quote_plus, unquote, urlencode, urlsplit, urlunsplit

from pydantic import AfterValidator, BaseModel, Field

from ops_rca_connectors.query import Window

_GRAPH = re.compile(r"(?<=/graph\?g0\.expr=)[^&]*")
_EXPLORE = re.compile(r"(?<=/explore\?schemaVersion=1&panes=)[^&]*")
_DISCOVER = re.compile(r"(?<=\(language:lucene,query:')[^']*")


def _shown_to_anyone(url: str | None) -> str | None:
    """Reports are passed around, so an address loses its login, and its parameters, which may hold a token."""
    if not url or not (url := url.strip()):
        return None
    parts = urlsplit(url if "://" in url else f"http://{url}")
    if parts.scheme not in ("http", "https") or not parts.hostname or re.search(r"\s", url) or parts.port == 0:
        raise ValueError("the address must look like http://host:port or https://host/path")
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path.rstrip("/"), "", ""))


PageAddress = Annotated[str | None, AfterValidator(_shown_to_anyone)]


class InGrafana(BaseModel, defer_build=True):
    """Where Grafana shows a source."""

    grafana_url: PageAddress = Field(None, description="Grafana, for links to Explore in evidence.")
    grafana_datasource: str | None = Field(None, description="The UID of this source in Grafana.")

    def explore_link(self, kind: Literal["prometheus", "loki"], query: str, window: Window) -> str | None:
        if not self.grafana_url:
            return None
        uid = self.grafana_datasource
        pane = {
            **({"datasource": uid} if uid else {}),
            "queries": [{"refId": "A", "datasource": {"type": kind, **({"uid": uid} if uid else {})}}],
            "range": {"from": str(round(window.start * 1000)), "to": str(round(window.end * 1000))},
        }
        return f"{self.grafana_url}/explore?schemaVersion=1&panes={_panes(pane, query)}"


def _panes(pane: dict[str, Any], query: str) -> str:
    asked = pane["queries"][0] | {"expr": query, "editorMode": "code"}
    if asked["datasource"]["type"] == "loki":  # a count is one number, at the window's end
        asked["queryType"] = "range" if query.startswith("{") else "instant"
    return quote(json.dumps({"a": pane | {"queries": [asked]}}, separators=(",", ":"), ensure_ascii=False), safe="")


def graph_link(url: str, expression: str, window: Window) -> str:
    return f"{url}/graph?g0.expr={quote_plus(expression)}&{_graphed(window)}"


@lru_cache(maxsize=16)
def _graphed(window: Window) -> str:
    """Thousands of series share it."""
    end = datetime.fromtimestamp(window.end, UTC).strftime("%Y-%m-%d %H:%M:%S")
    return urlencode({"g0.tab": 0, "g0.range_input": f"{int(window.length) + 1}s", "g0.end_input": end})


def to_the_millisecond(milliseconds: int) -> str:
    """Elasticsearch takes the end of a range that has no fraction to mean the whole of its second."""
    return f"{datetime.fromtimestamp(milliseconds // 1000, UTC):%Y-%m-%dT%H:%M:%S}.{milliseconds % 1000:03}Z"


def discover_link(url: str, lucene: str, window: Window, view: str | None, *, in_data_explorer: bool) -> str:
    """OpenSearch Dashboards moved Discover in 2.10, and its redirect from the old address may drop the times."""
    start, end = (to_the_millisecond(round(moment * 1000)) for moment in (window.start, window.end))
    times, query = f"_g=(time:(from:'{start}',to:'{end}'))", f"query:(language:lucene,query:'{_rison(lucene)}')"
    if in_data_explorer:
        pattern = f"indexPattern:'{_rison(view)}'," if view else ""
        return f"{url}/app/data-explorer/discover#?_a=(metadata:({pattern}view:discover))&{times}&_q=({query})"
    index = f"index:'{_rison(view)}'," if view else ""
    return f"{url}/app/discover#/?{times}&_a=({index}{query})"


def _rison(text: str) -> str:
    return quote(text.replace("!", "!!").replace("'", "!'"), safe="")


def with_query(link: str, query: str) -> str | None:
    """The same page and window with another query. None if the link is not one of those above."""
    if found := _GRAPH.search(link):
        text = quote_plus(query)
    elif found := _EXPLORE.search(link):
        text = _panes(json.loads(unquote(found[0]))["a"], query)
    elif found := _DISCOVER.search(link):
        text = _rison(query)
    else:
        return None
    return link[: found.start()] + text + link[found.end() :]
