"""Settings of a Prometheus-compatible source."""

from pydantic import Field

from ops_rca_connectors.endpoint import Endpoint


class PrometheusOptions(Endpoint):
    """The entity labels are part of `Identity`."""

    name: str = "prometheus"
    match: dict[str, str] = Field({}, description="Labels that every series must have.")
    max_series: int = Field(100_000, ge=1, description="Series read in one diagnosis.")
    links: bool = Field(True, description="Link evidence to the server's /graph page.")
