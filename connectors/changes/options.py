"""Settings of the change sources."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, PositiveFloat, StringConstraints, field_validator

from ops_rca_connectors.endpoint import Endpoint
from ops_rca_connectors.query import Frozen

Repository = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][\w.-]*/\.?[\w-][\w.-]*$")]
Namespace = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9-]*$")]


class GitOptions(Frozen):
    """A local clone, bare or not. It is read as it is, and never fetched."""

    path: Path
    ref: str = "HEAD"
    include: tuple[str, ...] = Field((), description="Only these folders or git pathspecs.")
    entities: dict[str, str] = Field({}, description="A glob over file paths, and the entity that they configure.")
    commit_url: str | None = Field(None, description="For links in evidence; {commit} is filled in.")
    timeout: PositiveFloat = 10.0


class GitHubOptions(Endpoint):
    url: str = "https://api.github.com"
    repositories: dict[Repository, str] = Field(min_length=1, description="owner/name, and the entity that it deploys.")
    environment: str | None = None

    @field_validator("repositories", mode="before")
    @classmethod
    def _named_after_repository(cls, given: object) -> object:
        return {str(name): str(name).rpartition("/")[2] for name in given} if isinstance(given, list) else given


class KubernetesOptions(Endpoint):
    namespaces: tuple[Namespace, ...] = Field((), description="All, if none is named.")
    event_ttl: PositiveFloat = Field(3600, description="Seconds for which the cluster keeps events.")


class GrafanaOptions(Endpoint):
    tags: tuple[str, ...] = Field((), description="Only annotations that have all of these tags.")
