"""What the threads of a run are told when it has ended."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from ops_rca.model.audience import addressing
from ops_rca.model.report import Report
from ops_rca.render.chat import Message, Section, result_message
from ops_rca.report.wording import say
from ops_rca.server.outbox import Outbox
from ops_rca.server.runs import ENDED, Task, link_of, result_of
from ops_rca.server.sources import Sources
from ops_rca.server.tables import runs


@dataclass
class Answers:
    outbox: Outbox
    sources: Sources
    public_url: str

    def post(self, db: sa.Connection, run: Any, threads: Sequence[str]) -> None:
        if threads:
            message = self._message(run)
            for thread_id in threads:
                self.outbox.post(db, thread_id, f"{run.id}-result", message)

    def also_to(self, db: sa.Connection, run_id: str, threads: Sequence[str]) -> None:
        """Have more threads hear the answer: now if there is one, else when it comes."""
        run = db.execute(runs.select().where(runs.c.id == run_id).with_for_update()).one()
        if run.status in ENDED:
            self.post(db, run, threads)
        else:
            task = run.task | {"threads": [*run.task["threads"], *threads]}
            db.execute(runs.update().where(runs.c.id == run_id).values(task=task))

    def _message(self, run: Any) -> Message:
        task, result = Task.model_validate(run.task), result_of(run)
        with addressing(task.language, zone := self.sources.zone(task.source)):
            if result is None:
                return Message(title=say("service.chat.failed", reason=run.summary), facts={"id": run.id})
            message = result_message(result, link_of(run, self.public_url), zone)
            if run.state_now:
                message.sections.insert(0, Section(heading=say("service.now.title"), lines=[run.state_now["summary"]]))
        causes = result.root_causes if isinstance(result, Report) else []
        message.facts = {
            "id": run.id,
            "kind": run.kind,
            "summary": run.summary,
            "root_causes": [{"entity": cause.entity, "mechanism": cause.mechanism} for cause in causes],
        }
        return message
