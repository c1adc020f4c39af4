"""The question that a diagnosis answers."""

from pydantic import AwareDatetime

from ops_rca_connectors.query import Frozen


class Statement(Frozen):
    """Something a person said happened, such as a deploy. It is a lead and never evidence."""

    text: str
    author: str | None = None
    entity: str | None = None
    at: AwareDatetime | None = None


class Alert(Frozen):
    """An alert that started the run. It is shown, and is no evidence."""

    name: str
    summary: str = ""
    entity: str | None = None
    since: AwareDatetime | None = None
    link: str | None = None


class Incident(Frozen):
    title: str
    start: AwareDatetime  # when it was noticed; the onset is usually earlier
    end: AwareDatetime
    entity: str | None = None
    statements: tuple[Statement, ...] = ()
    alerts: tuple[Alert, ...] = ()
