"""Answer one message. Everything that it causes is written in one transaction, under ids made from the message's."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from ops_rca.api.symptoms import likeliest_symptoms
from ops_rca.api.window import Period
from ops_rca.config.request import Request, parse_request
from ops_rca.model.audience import Language, addressing
from ops_rca.model.incident import Statement
from ops_rca.model.report import Report
from ops_rca.render.chat import Message, Section, window_words
from ops_rca.report.local_times import dated, in_zone
from ops_rca.report.phrases import phrase
from ops_rca.report.wording import say
from ops_rca.server.chat.incoming import Incoming
from ops_rca.server.chat.intents import Intent, language_of, read_intent
from ops_rca.server.chat.why_not import why_not
from ops_rca.server.database import Database, key_of
from ops_rca.server.options import BotOptions
from ops_rca.server.outbox import Outbox
from ops_rca.server.runs import Busy, Runs, Task, link_of, result_of
from ops_rca.server.sources import Landscape, Sources
from ops_rca.server.tables import alerts, posts, runs, threads
from ops_rca_connectors.errors import InputError

QUEUE = "message"


@dataclass
class ChatReply:
    message: Message
    task: Task | None = None
    question: dict[str, Any] | None = None  # the request so far, and the choices offered


@dataclass
class Turn:
    """A message with what is known of its thread."""

    incoming: Incoming
    thread_id: str
    language: Language
    question: dict[str, Any] | None = None
    run: Any = None
    task: Task | None = None

    @property
    def person(self) -> str:
        return self.incoming.person_name or self.incoming.person


@dataclass
class Conversation:
    database: Database
    runs: Runs
    outbox: Outbox
    sources: Sources
    bots: Mapping[str, BotOptions]
    language: Language
    public_url: str

    def answer(self, argument: dict[str, Any]) -> None:
        incoming = Incoming.model_validate(argument)
        turn = self._turn(incoming)
        with addressing(turn.language):
            self._reply(turn, read_intent(incoming.text))

    def _reply(self, turn: Turn, intent: Intent) -> None:
        incoming = turn.incoming
        if self.database.row(sa.select(posts.c.key).where(posts.c.key == key_of(turn.thread_id, incoming.id))):
            return  # answered before the worker was cut off
        if intent.kind in ("approve", "deny") and not incoming.is_over_limit:
            self._decide(turn, intent.kind == "approve")
            return
        try:
            answer = self._answer(turn, intent)
            if answer and answer.task:
                self.runs.require_room()
        except InputError as error:
            answer = ChatReply(
                Message(title=say("service.chat.failed", reason=phrase(str(error)))), question=turn.question
            )
        except Busy as busy:
            answer = ChatReply(Message(title=say("service.chat.failed", reason=busy)), question=turn.question)
        if answer:
            with self.database.write() as db:
                self._write(db, turn, answer)

    def _turn(self, incoming: Incoming) -> Turn:
        thread = incoming.root and self.outbox.find_thread(incoming.platform, incoming.channel, incoming.root)
        if not thread:
            thread_id = key_of(incoming.platform, incoming.channel, incoming.root or incoming.id)
            return Turn(incoming, thread_id, language_of(incoming.text, self.language))
        run = self.runs.get(thread.run_id)
        task = Task.model_validate(run.task) if run else None
        usual = thread.question["language"] if thread.question else task.language if task else self.language
        return Turn(incoming, thread.id, language_of(incoming.text, usual), thread.question, run, task)

    def _write(self, db: sa.Connection, turn: Turn, answer: ChatReply) -> None:
        incoming, message = turn.incoming, answer.message
        self.outbox.open_thread(db, turn.thread_id, incoming.platform, incoming.channel, root=incoming.root)
        changes: dict[str, Any] = {"question": answer.question}
        if answer.task:
            run_id = key_of(turn.thread_id, incoming.id, "run")
            self.runs.submit(
                db, run_id, answer.task.model_copy(update={"threads": (turn.thread_id,), "language": turn.language})
            )
            if answer.task.kind == "diagnosis":
                changes["run_id"] = run_id
        db.execute(threads.update().where(threads.c.id == turn.thread_id).values(changes))
        if incoming.root is None:  # nobody else has seen a slash command
            asked = say("service.chat.asked", person=turn.person, text=incoming.text)
            message = Message(title=asked, sections=[Section(lines=[message.title]), *message.sections])
        self.outbox.post(db, turn.thread_id, incoming.id, message)

    def _answer(self, turn: Turn, intent: Intent) -> ChatReply | None:
        is_addressed = turn.incoming.is_addressed
        if turn.incoming.is_over_limit:
            return ChatReply(Message(title=say("service.chat.too_fast")), question=turn.question)
        if intent.kind == "help":
            return ChatReply(Message(title=say("service.chat.help")), question=turn.question) if is_addressed else None
        if turn.task and intent.kind != "request":
            return self._follow_up(turn, turn.task, intent)
        if turn.question:
            return self._go_on(turn, turn.question)
        # People talk to each other in our threads too. Without a mention, only a bare time is meant for us.
        is_time = re.match(r"(?:since|from|从)\s?\S+(?: \S+){0,3}$", turn.incoming.text, re.IGNORECASE)
        if is_addressed or (is_time and self._read(turn, turn.incoming.text).start):
            return self._begin(turn, turn.incoming.text, self._read(turn, turn.incoming.text))
        return None

    def _source(self, turn: Turn) -> str:
        if turn.task:
            return turn.task.source
        return self.sources.choose(self.bots[turn.incoming.platform].sources.get(turn.incoming.channel))

    def _landscape(self, turn: Turn) -> Landscape:
        return self.sources.landscape(self._source(turn))

    def _usual_period(self, turn: Turn) -> Period:
        return self._landscape(turn).usual_period(datetime.fromtimestamp(int(turn.incoming.sent_at), UTC))

    def _read(self, turn: Turn, text: str) -> Request:
        landscape, zone = self._landscape(turn), self.sources.zone(self._source(turn))
        now = self._usual_period(turn).end
        return parse_request(text, now=now, zone=zone, entities=landscape.entities, aliases=landscape.aliases)

    def _begin(self, turn: Turn, text: str, request: Request) -> ChatReply:
        usual, earlier = self._usual_period(turn), turn.task
        end = min(request.end or usual.end, usual.end)
        start = (
            request.start or (earlier.start if earlier and not request.end else None) or end - (usual.end - usual.start)
        )
        if start >= end:
            with addressing(zone=self.sources.zone(self._source(turn))):
                raise InputError(say("service.chat.after_the_data", start=dated(start.timestamp())))
        entity = request.entity
        if earlier and not request.matches and not request.similar:
            if not (request.start or request.end or request.vague):
                return ChatReply(Message(title=say("service.chat.help")))
            entity, text = earlier.entity, earlier.text or text
        elif entity is None:
            named = [(name, "") for name in (request.matches or request.similar)[:5]]
            choices = named or self._symptoms(turn, Period(start, end), text)
            unnamed = "service.chat.which_symptom" if choices else "service.chat.no_symptom"
            title = say("service.chat.which_entity" if named else unnamed)
            return _ask(turn, title, text, request, choices)
        if request.vague:
            return _ask(turn, say("service.chat.which_time", words=request.vague), text, request, [], entity)
        statements = earlier.statements if earlier else ()
        task = Task(source=self._source(turn), text=text, entity=entity, start=start, end=end, statements=statements)
        hint = [] if request.start or earlier else [Section(lines=[say("service.chat.assumed_window")])]
        return ChatReply(Message(title=say("service.chat.looking", scope=self._scope(turn, task)), sections=hint), task)

    def _go_on(self, turn: Turn, question: dict[str, Any]) -> ChatReply | None:
        """Complete the request that we asked back about."""
        text, choices = turn.incoming.text.strip(" .。"), question["choices"]
        reply, before = self._read(turn, text), self._read(turn, question["text"])
        entity = reply.entity
        if text.isdecimal() and 1 <= int(text) <= len(choices):
            entity = choices[int(text) - 1]
        elif (
            not entity
            and not self._landscape(turn).entities
            and turn.incoming.is_addressed
            and re.fullmatch(r"[\w./:-]+", text)
        ):
            entity = None if reply.start else text  # the sources are silent, so there is nothing to check it against
        if not entity and not reply.start and not turn.incoming.is_addressed:
            return None
        entity = entity or question["entity"]
        when = reply if reply.start else Request(_time(question["start"]), _time(question["end"]), vague=before.vague)
        matches = (entity,) if entity else reply.matches or before.matches
        request = Request(
            when.start, when.end, matches, reply.similar or before.similar, None if when.start else when.vague
        )
        return self._begin(turn, question["text"], request)

    def _symptoms(self, turn: Turn, period: Period, text: str) -> list[tuple[str, str]]:
        """Entities with recent alerts that still fire come first, and then those whose metrics show harm."""
        source = self._source(turn)
        firing = alerts.select().where(
            alerts.c.source == source,
            alerts.c.ends_at.is_(None),
            alerts.c.entity.is_not(None),
            alerts.c.starts_at > time.time() - 7200,
        )
        found: dict[str, str] = {}
        for alert in self.database.rows(firing.order_by(alerts.c.starts_at.desc()).limit(50)):
            found.setdefault(alert.entity, alert.labels.get("alertname", ""))
        if len(found) < 3:
            with self.sources.connect(source) as (connectors, _):
                for entity, move in likeliest_symptoms(connectors, self.sources.settings(source), period, text):
                    found.setdefault(entity, move)
        return list(found.items())[:3]

    def _follow_up(self, turn: Turn, task: Task, intent: Intent) -> ChatReply:
        if intent.kind == "why_not":
            if not isinstance(report := result_of(turn.run), Report):
                return ChatReply(Message(title=say("service.chat.not_finished")))
            if message := why_not(
                in_zone(report, self.sources.zone(task.source)), intent.subject, self._landscape(turn).aliases
            ):
                link = {"link": link_of(turn.run, self.public_url), "link_label": say("card.open")}
                return ChatReply(message.model_copy(update=link))
        if intent.kind in ("claim", "why_not"):
            task = task.model_copy(update={"kind": "verification", "subject": intent.subject})
            return ChatReply(Message(title=say("service.chat.checking", scope=self._scope(turn, task))), task)
        usual = self._usual_period(turn)
        if intent.kind == "again":
            end = self._landscape(turn).end_after(task.start or usual.start, usual.end)
            task = task.model_copy(update={"end": end, "recheck": True, "earlier": turn.run.id})
            return ChatReply(Message(title=say("service.chat.looking", scope=self._scope(turn, task))), task)
        said = self._read(turn, turn.incoming.text)
        statement = Statement(text=turn.incoming.text, author=turn.person, entity=said.entity, at=said.start)
        task = task.model_copy(update={"statements": (*task.statements[-9:], statement)})
        looking = Section(lines=[say("service.chat.looking", scope=self._scope(turn, task))])
        return ChatReply(Message(title=say("service.chat.noted"), sections=[looking]), task)

    def _decide(self, turn: Turn, approved: bool) -> None:
        incoming = turn.incoming
        paused = self.database.rows(
            sa.select(runs.c.id, runs.c.task).where(runs.c.status == "paused").order_by(runs.c.created_at)
        )
        waiting = [run.id for run in paused if turn.thread_id in run.task["threads"]]
        if not waiting and not incoming.is_addressed:
            return
        with self.database.write() as db:
            if waiting and incoming.person not in self.bots[incoming.platform].approvers:
                title = say("service.chat.not_approver")
            elif waiting and self.runs.decide(db, waiting[-1], approved, f"{incoming.platform}:{incoming.person}"):
                title = say("service.chat.approved" if approved else "service.chat.denied", person=turn.person)
            else:
                title = say("service.chat.nothing_paused")
            self._write(db, turn, ChatReply(Message(title=title), question=turn.question))

    def _scope(self, turn: Turn, task: Task) -> str:
        usual, zone = self._usual_period(turn), self.sources.zone(task.source)
        return window_words(task.entity, task.start or usual.start, task.end or usual.end, zone)


def _ask(
    turn: Turn, title: str, text: str, request: Request, choices: list[tuple[str, str]], entity: str | None = None
) -> ChatReply:
    lines = [f"{number}. {name}" + (f" ({why})" if why else "") for number, (name, why) in enumerate(choices, 1)]
    question = {
        "text": text,
        "language": turn.language,
        "entity": entity,
        "choices": [name for name, _ in choices],
        "start": request.start and request.start.isoformat(),
        "end": request.end and request.end.isoformat(),
    }
    return ChatReply(Message(title=title, sections=[Section(lines=lines)] if lines else []), question=question)


def _time(stored: str | None) -> datetime | None:
    return datetime.fromisoformat(stored) if stored else None
