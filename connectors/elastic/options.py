"""Settings of an Elasticsearch or OpenSearch source."""

from pydantic import Field

from ops_rca_connectors.endpoint import Endpoint
from ops_rca_connectors.links import PageAddress


class ElasticOptions(Endpoint):
    """A field that is not given is discovered, index by index."""

    name: str = "elasticsearch"
    index: str = Field("*", min_length=1, description="Indices, aliases or data streams; commas and * are allowed.")
    span_index: str | None = Field(None, min_length=1, description="Where spans are, if not among `index`.")
    time_field: str | None = None
    entity_field: str | None = None
    level_field: str | None = None
    message_field: str | None = None
    ingested_field: str | None = None
    dashboards_url: PageAddress = Field(None, description="Kibana or OpenSearch Dashboards, for links in evidence.")
    dashboards_view: str | None = Field(None, description="The id of the data view or index pattern that they open.")
