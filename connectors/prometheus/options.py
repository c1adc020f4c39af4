"""Settings of a Prometheus-compatible source."""

from pydantic import Field

from ops_rca_connectors.endpoint import Endpoint
from ops_rca_connectors.links import InGrafana, graph_link
from ops_rca_connectors.query import Window


class PrometheusOptions(Endpoint, InGrafana):
    """The entity labels are part of `Identity`."""

    name: str = "prometheus"
    match: dict[str, str] = Field({}, description="Labels that every series must have.")
    max_series: int = Field(100_000, ge=1, description="Series read in one diagnosis.")
    links: bool = Field(True, description="Link evidence to Grafana, or else to the server's /graph page.")

    def link(self, expression: str, window: Window) -> str | None:
        if not self.links:
            return None
        return self.explore_link("prometheus", expression, window) or graph_link(self.url, expression, window)
