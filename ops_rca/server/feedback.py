"""A person's "Right" or "Wrong" on a diagnosis. The database keeps it, and the run becomes a regression scenario."""

import threading
import time
from typing import Any, Literal

from pydantic import BaseModel

from ops_rca.api import feedback as scenarios
from ops_rca.api.history import stored_report
from ops_rca.model.report import Report
from ops_rca.render.safe import plain
from ops_rca.report.phrases import phrase
from ops_rca.report.wording import say
from ops_rca.server.runs import result_of
from ops_rca.server.service import Service
from ops_rca_connectors.errors import InputError

Judgement = Literal["right", "wrong"]
_ONE_AT_A_TIME = threading.Lock()  # a double click would write the same folder twice


class Feedback(BaseModel):
    """It is stored, so fields are only ever added."""

    judgement: Judgement
    entity: str | None = None  # what was really at fault
    nothing_wrong: bool = False
    note: str = ""
    at: float = 0
    scenario: str = ""  # what became of the regression scenario, in the run's language


def give_feedback(service: Service, run: Any, given: Feedback) -> None:
    """Feedback on the same run again replaces the earlier."""
    if not isinstance(report := result_of(run), Report):
        raise InputError(say("service.feedback.no_report"))
    if given.entity and given.nothing_wrong:
        raise InputError(say("service.feedback.contradiction"))
    entity, note = (plain(text).strip() for text in service.redactor.texts([given.entity or "", given.note]))
    given = given.model_copy(update={"entity": entity or None, "note": note, "at": time.time()})
    with _ONE_AT_A_TIME:
        try:
            given.scenario = _keep_scenario(service, run, report, given)
        except InputError as error:
            given.scenario = say("service.feedback.not_saved", reason=service.redactor.text(phrase(str(error))))
        service.runs.update(run.id, feedback=given.model_dump())


def _keep_scenario(service: Service, run: Any, report: Report, given: Feedback) -> str:
    settings = service.sources.settings(run.task["source"])
    if stored_report(run.id, settings) is None:
        return say("service.feedback.no_journal")
    named = report.root_causes or (report.candidates[:1] if report.verdict == "suspected" else [])
    entity, mechanism, is_quiet = given.entity, None, report.verdict == "no_incident"
    if given.judgement == "right":
        entity, mechanism = (named[0].entity, named[0].mechanism) if named else (None, None)
        has_answer = bool(named) or is_quiet
    else:  # a scenario that expects the report's own answer would make the mistake permanent
        has_answer = entity not in [one.entity for one in named] if entity else given.nothing_wrong and not is_quiet
    if not has_answer:
        scenarios.withdraw(run.id, settings)
        return say("service.feedback.no_cause")
    recorded = scenarios.feedback(run.id, settings, entity=entity, mechanism=mechanism, note=given.note)
    return " ".join([say("service.feedback.saved", folder=recorded.feedback.scenario), *map(phrase, recorded.notes)])
