"""Settings of a Loki source."""

from typing import Annotated

from pydantic import Field, StringConstraints

from ops_rca_connectors.endpoint import Endpoint
from ops_rca_connectors.links import InGrafana

# LogQL cannot quote a label's name.
Label = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]


class LokiOptions(Endpoint, InGrafana):
    """A label that is not given is discovered."""

    name: str = "loki"
    match: dict[Label, str] = Field({}, description="Labels that every stream must have.")
    entity_label: Label | None = None
    level_label: Label | None = Field(None, description="A stream's label, or a key of structured metadata.")
