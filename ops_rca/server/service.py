"""Wire the parts together. `serve` and `worker` both run one of these."""

import importlib
import logging
import threading
import time
from pathlib import Path

import sqlalchemy as sa
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import SlidingWindowCounterRateLimiter

from ops_rca.agent.redaction import Redactor
from ops_rca.config import Settings
from ops_rca.config.request import MAX_CHARS
from ops_rca.server import alerts, runs, tables
from ops_rca.server.answers import Answers
from ops_rca.server.chat import conversation
from ops_rca.server.chat.hooks import DingTalk, Webhook
from ops_rca.server.chat.incoming import Bot, Incoming
from ops_rca.server.database import Database, key_of
from ops_rca.server.extras import require
from ops_rca.server.jobs import Jobs, Queue
from ops_rca.server.options import ServerOptions, secret
from ops_rca.server.outbox import Outbox, Platform
from ops_rca.server.pagerduty import PagerDuty
from ops_rca.server.runner import Runner
from ops_rca.server.sources import Sources, entity_labels
from ops_rca.server.triage import Triage

log = logging.getLogger(__name__)

_TIDY_SECONDS = 30


class Service:
    def __init__(self, settings: Settings, bundle: Path | None, own_url: str) -> None:
        self.settings = settings
        self.options = options = ServerOptions.read(settings.server)
        self.language = options.language or settings.language
        self.zone = settings.zone
        self.public_url = options.public_url or own_url
        self.sources = Sources(settings, options, bundle)
        self.sources.check()
        self._bot_options = {name: bot for name, bot in (("slack", options.slack), ("feishu", options.feishu)) if bot}
        for bot in self._bot_options.values():
            for source in bot.sources.values():
                self.sources.choose(source)
        self.bots: dict[str, Bot] = {}
        platforms = self._open_platforms()
        channels = {name: "group" for name in platforms if name not in self.bots}
        channels |= {name: bot.channel for name, bot in self._bot_options.items() if bot.channel}
        self.pagerduty = PagerDuty(options.pagerduty) if options.pagerduty else None
        if self.pagerduty:  # it hears only of its own incidents, so it has no channel
            platforms["pagerduty"] = self.pagerduty

        default_url = f"sqlite:///{settings.data_dir / 'server.sqlite'}"
        self.database = Database(
            secret(options.database_env, "a database URL") if options.database_env else default_url
        )
        self.redactor = Redactor.of(settings)
        self.jobs = Jobs(self.database, options.takeover_seconds)
        self.runs = runs.Runs(self.database, self.jobs, self.redactor, options.limits.waiting_runs)
        self.outbox = Outbox(self.database, self.jobs, platforms, channels)
        naming = {label for name in self.sources.names for label in entity_labels(self.sources.settings(name).identity)}
        self.alerts = alerts.AlertInbox(self.database, self.jobs, self.redactor, options.alerts, naming)
        self._parts = (self.database, self.runs, self.outbox, self.sources)
        approving = [name for name, bot in self._bot_options.items() if bot.approvers]
        answers = Answers(self.outbox, self.sources, self.public_url)
        self.runner = Runner(*self._parts, answers, self.redactor, approving)
        self.triage = Triage(*self._parts, answers, options.alerts, self.language)
        self._limiter = SlidingWindowCounterRateLimiter(MemoryStorage())
        self._stopping = threading.Event()

    def start(self, *, take_jobs: bool = True) -> None:
        self.database.migrate(self.redactor)
        self.redactor.text("warm-up")  # its first use loads libraries, which no caller should wait for
        if take_jobs and self.sources.names:
            for engine in ("ops_rca.agent.machine", "ops_rca.agent.incident"):
                importlib.import_module(engine)
        self.jobs.start(self._queues(), take_jobs=take_jobs)
        threading.Thread(target=self._tidy_now_and_then, name="tidy", daemon=True).start()

    def listen(self) -> None:
        for bot in self.bots.values():
            bot.listen(self.receive)

    def stop(self) -> None:
        self._stopping.set()
        for bot in self.bots.values():
            bot.close()
        self.jobs.stop()

    def allows(self, per_minute: int, *caller: str) -> bool:
        return self._limiter.hit(RateLimitItemPerMinute(per_minute), *caller)

    def receive(self, incoming: Incoming) -> None:
        """Store a chat message for a worker. What people say outside our threads is not kept."""
        where = (incoming.platform, incoming.channel)
        if not incoming.is_addressed and not (incoming.root and self.outbox.find_thread(*where, incoming.root)):
            return
        key = key_of(*where, incoming.id)
        if self.jobs.exists(conversation.QUEUE, key):
            return
        changes: dict[str, object] = {"text": self.redactor.text(incoming.text)[:MAX_CHARS]}
        if not self.allows(self.options.limits.messages_per_person_per_minute, incoming.platform, incoming.person):
            if not incoming.is_addressed or not self.allows(1, "refusal", incoming.platform, incoming.person):
                return
            changes["is_over_limit"] = True
        with self.database.write() as db:
            lane = key_of(*where, incoming.root or incoming.id)
            self.jobs.enqueue(db, conversation.QUEUE, key, incoming.model_dump() | changes, lane=lane)

    def tidy(self) -> None:
        """Delete what is older than `keep_days`, and catch an alert that was stored just after its triage had run."""
        now = time.time()
        oldest = now - self.options.keep_days * 86400
        missed = sa.exists().where(
            tables.alerts.c.run_id.is_(None), tables.alerts.c.received_at < now - 2 * self.options.alerts.gather_seconds
        )
        with self.database.write() as db:
            ended = tables.runs.c.status.in_(("done", "failed", "paused"))
            db.execute(tables.runs.delete().where(ended, tables.runs.c.created_at < oldest))
            db.execute(tables.threads.delete().where(tables.threads.c.used_at < oldest))
            if db.scalar(sa.select(missed)):
                self.alerts.request_triage(db)
        # A finished job is what drops a chat platform's retry, and those go on for hours.
        self.jobs.forget_finished(runs.moment(now - 2 * 86400).isoformat())

    def _tidy_now_and_then(self) -> None:
        while not self._stopping.wait(_TIDY_SECONDS):
            try:
                self.tidy()
            except sa.exc.SQLAlchemyError as error:
                log.warning("cannot tidy the database: %s", type(error).__name__)

    def _open_platforms(self) -> dict[str, Platform]:
        platforms: dict[str, Platform] = {}
        if self.options.slack:
            require("slack")
            from ops_rca.server.chat.slack import Slack

            self.bots["slack"] = platforms["slack"] = Slack(self.options.slack, self.language)
        if self.options.feishu:
            require("feishu")
            from ops_rca.server.chat.feishu import Feishu

            self.bots["feishu"] = platforms["feishu"] = Feishu(self.options.feishu)
        if self.options.dingtalk:
            platforms["dingtalk"] = DingTalk(self.options.dingtalk)
        if self.options.webhook:
            platforms["webhook"] = Webhook(self.options.webhook)
        return platforms

    def _queues(self) -> dict[str, Queue]:
        chat = conversation.Conversation(*self._parts, self._bot_options, self.language, self.public_url)
        return {
            runs.QUEUE: Queue(self.runner.run, {"worker_concurrency": self.options.concurrency}),
            alerts.TRIAGE_QUEUE: Queue(self.triage.sort, {"global_concurrency": 1}),
            alerts.RESOLVED_QUEUE: Queue(self.triage.announce_resolved, {"worker_concurrency": 1}),
            conversation.QUEUE: Queue(chat.answer, {"worker_concurrency": 4, "partition_concurrency": 1}),
            **self.outbox.queues(),
        }
