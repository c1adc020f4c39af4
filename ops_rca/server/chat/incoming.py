"""A person's message, whatever the platform."""

from collections.abc import Callable, Mapping
from typing import Protocol

from pydantic import BaseModel


class Incoming(BaseModel):
    """It is a job's argument, so fields are only ever added."""

    platform: str
    channel: str
    id: str  # the same when the platform delivers the message again
    root: str | None  # the thread's first message; a slash command has none
    person: str  # the platform's id, which approvals go by
    person_name: str = ""
    text: str
    is_addressed: bool  # to the bot, rather than said in one of its threads
    sent_at: float
    is_over_limit: bool = False


Receiver = Callable[[Incoming], None]


class Bot(Protocol):
    def listen(self, receive: Receiver) -> None:
        """Start taking messages. `receive` has stored a message when it returns, and only then is it acknowledged."""

    def handle(self, body: bytes, headers: Mapping[str, str]) -> tuple[int, str, str]:
        """Answer a callback over HTTP with a status, a media type and a body."""

    def close(self) -> None: ...
