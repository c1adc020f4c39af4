"""Chat posts: stored with the work that causes them, then delivered in order, once, within each platform's rate."""

import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import sqlalchemy as sa

from ops_rca.render.chat import Message
from ops_rca.server.database import Database, key_of
from ops_rca.server.jobs import Jobs, Queue
from ops_rca.server.tables import posts, threads

log = logging.getLogger(__name__)

SEND_TIMEOUT_SECONDS = 10
_GIVE_UP_SECONDS = 1800
_WITHOUT_THREADS = ("dingtalk", "webhook", "pagerduty")


@dataclass(frozen=True)
class Post:
    key: str
    channel: str
    root: str | None
    message: Message
    created_at: float
    may_have_arrived: bool  # an earlier attempt ended without an answer


class Refused(Exception):
    """The platform will never take this post."""


class Later(Exception):
    """The platform did not take the post, and may after a wait."""

    def __init__(self, reason: str, seconds: float = 0) -> None:
        super().__init__(reason)
        self.seconds = seconds


class Platform(Protocol):
    rate: tuple[int, float]  # posts to one channel, in so many seconds

    def send(self, post: Post) -> str | None:
        """Return the id of the thread's first message, if any. It is this post's own if the old one is gone."""


class Outbox:
    def __init__(
        self, database: Database, jobs: Jobs, platforms: Mapping[str, Platform], alert_channels: Mapping[str, str]
    ):
        self._database = database
        self._jobs = jobs
        self._platforms = platforms
        self._alert_channels = alert_channels

    @property
    def has_alert_channels(self) -> bool:
        return bool(self._alert_channels)

    def queues(self) -> dict[str, Queue]:
        return {
            f"post-{name}": Queue(
                self.deliver,
                {
                    "worker_concurrency": 8,
                    "partition_concurrency": 1,
                    "partition_limiter": {"limit": platform.rate[0], "period": platform.rate[1]},
                },
                attempts=100,  # `_GIVE_UP_SECONDS` ends it sooner
            )
            for name, platform in self._platforms.items()
        }

    def find_thread(self, platform: str, channel: str, root: str) -> Any:
        """Also by the question that opened it, after that was recalled and the thread has a new first message."""
        same = sa.and_(threads.c.root == root, threads.c.platform == platform, threads.c.channel == channel)
        return self._database.row(threads.select().where(same | (threads.c.id == key_of(platform, channel, root))))

    def open_thread(self, db: sa.Connection, thread_id: str, platform: str, channel: str, **values: Any) -> None:
        self._database.add_new(
            db, threads, id=thread_id, platform=platform, channel=channel, used_at=time.time(), **values
        )

    def open_alert_threads(self, db: sa.Connection, run_id: str) -> tuple[str, ...]:
        ids = {platform: key_of(run_id, platform) for platform in self._alert_channels}
        for platform, thread_id in ids.items():
            self.open_thread(db, thread_id, platform, self._alert_channels[platform], run_id=run_id)
        return tuple(ids.values())

    def post(self, db: sa.Connection, thread_id: str, occasion: str, message: Message) -> None:
        """Queue a message, unless this occasion has already had one in this thread."""
        touch = threads.update().where(threads.c.id == thread_id).values(used_at=time.time())
        thread = db.execute(touch.returning(threads.c.platform, threads.c.channel)).first()
        if thread is None or (message.is_interim and thread.platform in _WITHOUT_THREADS):
            return  # without threads, each message is a notification of its own
        key = key_of(thread_id, occasion)
        row = {"thread_id": thread_id, "message": message.model_dump(mode="json"), "created_at": time.time()}
        if self._database.add_new(db, posts, key=key, status="waiting", **row):
            self._jobs.enqueue(db, f"post-{thread.platform}", key, key, lane=thread.channel)

    def deliver(self, key: str) -> None:
        columns = (posts, threads.c.platform, threads.c.channel, threads.c.root)
        row = self._database.row(sa.select(*columns).join(threads).where(posts.c.key == key))
        if row is None or row.status in ("sent", "failed"):
            return
        post = Post(key, row.channel, row.root, Message(**row.message), row.created_at, row.status == "sending")
        self._mark(key, "sending")
        try:
            root = self._platforms[row.platform].send(post)
        except (Refused, Later, OSError) as error:
            # The text of a network error may hold a webhook's secret address.
            reason = type(error).__name__ if isinstance(error, OSError) else str(error)
            if isinstance(error, Refused) or time.time() - row.created_at > _GIVE_UP_SECONDS:
                log.error("gave up on a post to %s %s: %s", row.platform, row.channel, reason)
                self._mark(key, "failed")
                return
            log.warning("will retry a post to %s %s: %s", row.platform, row.channel, reason)
            if isinstance(error, Later):
                self._mark(key, row.status)
                time.sleep(min(error.seconds, 600))
            raise Later(reason) from None
        with self._database.write() as db:
            db.execute(posts.update().where(posts.c.key == key).values(status="sent"))
            db.execute(threads.update().where(threads.c.id == row.thread_id).values(root=root))

    def counts(self) -> list[Any]:
        groups = (threads.c.platform, posts.c.status)
        return self._database.rows(
            sa.select(*groups, sa.func.count()).select_from(posts.join(threads)).group_by(*groups)
        )

    def _mark(self, key: str, status: str) -> None:
        with self._database.write() as db:
            db.execute(posts.update().where(posts.c.key == key).values(status=status))
