"""The bodies of the API. A caller names a configured source, and can never give a URL or a path."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from ops_rca.server.runs import Kind, Status, link_of, moment

_TIME = 'ISO 8601, or as people write it: "40m ago", "yesterday 14:00".'


class IncidentRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str | None = Field(None, max_length=2_000, examples=["why is order-sync slow since 14:00"])
    entity: str | None = Field(None, max_length=300, description="What shows the symptom; else read from the text.")
    start: str | None = Field(None, max_length=100, description=f"When it was noticed. {_TIME}")
    end: str | None = Field(None, max_length=100, description=f"By default now, or the end of a recording. {_TIME}")
    source: str | None = Field(None, description="One of GET /v1/sources; by default the first.")
    notify: bool = Field(False, description="Also post the answer where the diagnoses of alerts go.")


class ClaimRequest(IncidentRequest):
    claim: Annotated[str, Field(pattern=r"\S", max_length=2_000, examples=["the database connection pool is full"])]


class DiffRequest(IncidentRequest):
    diff: Annotated[str, Field(pattern=r"\S", max_length=200_000)]


class RunView(BaseModel):
    id: str
    kind: Kind
    status: Status
    title: str
    source: str
    created_at: datetime
    finished_at: datetime | None
    outcome: str | None = Field(description="The verdict, or a verification's result.")
    summary: str | None = Field(description="The answer in one sentence, or why the run failed.")
    link: str = Field(description="The run's page. It opens without the token, and opens nothing else.")

    @classmethod
    def of(cls, run: Any, public_url: str) -> "RunView":
        return cls(
            **{name: getattr(run, name) for name in ("id", "kind", "status", "title", "outcome", "summary")},
            source=run.task["source"],
            created_at=moment(run.created_at),
            finished_at=moment(run.finished_at) if run.finished_at else None,
            link=link_of(run, public_url),
        )
