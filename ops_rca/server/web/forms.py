"""What the pages' forms send. A browser sends every field, so an empty one means that nothing was given."""

from collections.abc import Mapping
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Literal, Self

from pydantic import BaseModel, Field, ValidationError

from ops_rca.render.safe import plain
from ops_rca.report.wording import say
from ops_rca.server.feedback import Feedback, Judgement
from ops_rca.server.runs import Kind, Search
from ops_rca.server.web.schemas import IncidentRequest
from ops_rca_connectors.errors import InputError

_DAYS = Field(None, ge=date(1971, 1, 1), le=date(2999, 1, 1))


class Form(BaseModel):
    @classmethod
    def read(cls, fields: Mapping[str, str]) -> Self:
        given = {
            name: text for name, value in fields.items() if name in cls.model_fields and (text := plain(value).strip())
        }
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(say("service.problem.field", name=first["loc"][0], reason=first["msg"])) from None


class Question(Form, IncidentRequest): ...


class Filters(Form):
    q: str = Field("", max_length=200)
    kind: Kind | None = None
    outcome: str | None = None
    source: str | None = None
    feedback: Literal[Judgement, "none"] | None = None
    first_day: date | None = _DAYS
    last_day: date | None = _DAYS
    before: float | None = Field(None, allow_inf_nan=False)  # where the previous page ended

    def search(self, zone: tzinfo) -> Search:
        def midnight(day: date) -> float:
            return datetime.combine(day, time(), zone).timestamp()

        ends = [self.before, midnight(self.last_day + timedelta(days=1)) if self.last_day else None]
        before = min((end for end in ends if end is not None), default=None)
        since = midnight(self.first_day) if self.first_day else None
        return Search(self.q, self.kind, self.outcome, self.source, self.feedback, since, before)


class Opinion(Form):
    judgement: Judgement
    entity: str | None = Field(None, max_length=300)
    nothing_wrong: bool = False
    note: str = Field("", max_length=2_000)

    def feedback(self) -> Feedback:
        return Feedback(**self.model_dump())
