"""Slack, through Bolt: Socket Mode when there is an app token, signed HTTP callbacks when there is a signing secret."""

import html
import logging
import os
import re
import threading
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from slack_bolt import Ack, App, BoltContext, BoltRequest
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.signature import SignatureVerifier

from ops_rca.model.audience import Language, addressing
from ops_rca.render.chat_formats import slack_payload
from ops_rca.report.wording import say
from ops_rca.server.chat.incoming import Incoming, Receiver
from ops_rca.server.chat.intents import language_of
from ops_rca.server.options import SlackOptions, secret
from ops_rca.server.outbox import SEND_TIMEOUT_SECONDS, Later, Post, Refused
from ops_rca_connectors.errors import InputError

log = logging.getLogger(__name__)

_UNCERTAIN = ("internal_error", "fatal_error", "request_timeout", "service_unavailable")
_CANNOT_REPLY = ("thread_not_found", "message_not_found", "cannot_reply_to_message")


class Slack:
    rate = (1, 1.0)

    def __init__(self, options: SlackOptions, language: Language) -> None:
        self._language = language
        self._options = options
        self._client = WebClient(
            secret(options.bot_token_env, "the Slack bot token (xoxb-...)"),
            base_url=f"{options.api_url}/",
            timeout=SEND_TIMEOUT_SECONDS,
            retry_handlers=[],  # the SDK would send again without looking whether the first one arrived
        )
        self._signing_secret = os.environ.get(options.signing_secret_env, "").strip()
        self._socket: SocketModeHandler | None = None
        self._closed = threading.Event()

    def listen(self, receive: Receiver) -> None:
        app_token = os.environ.get(self._options.app_token_env, "").strip()
        if not app_token and not self._signing_secret:
            raise InputError(
                f"set {self._options.app_token_env} for Slack's Socket Mode, "
                f"or {self._options.signing_secret_env} for its HTTP callbacks"
            )
        self._check_token()
        self._receive = receive
        self._app = App(
            client=self._client,
            logger=log,
            process_before_response=True,
            token_verification_enabled=False,
            request_verification_enabled=False,  # `handle` does it, also for the requests that Bolt exempts
        )
        self._app.command(re.compile(".*"))(self._on_command)
        self._app.event("app_mention")(self._on_message)
        self._app.event("message")(self._on_message)
        if app_token:
            self._socket = SocketModeHandler(self._app, app_token, web_client=self._client)
            threading.Thread(target=self._connect, args=(self._socket,), name="slack", daemon=True).start()

    def handle(self, body: bytes, headers: Mapping[str, str]) -> tuple[int, str, str]:
        try:
            is_genuine = self._signing_secret and SignatureVerifier(self._signing_secret).is_valid_request(
                body, headers
            )
        except (ValueError, TypeError):
            is_genuine = False
        if not is_genuine:
            return 401, "application/json", '{"detail": "the Slack signature is missing, wrong or too old"}'
        answer = self._app.dispatch(BoltRequest(body=body.decode(), headers=dict(headers)))
        return answer.status, answer.first_headers().get("content-type", "text/plain"), answer.body

    def close(self) -> None:
        self._closed.set()
        if self._socket:
            self._socket.close()  # type: ignore[no-untyped-call]

    def send(self, post: Post) -> str:
        try:
            if post.may_have_arrived and (earlier := self._find(post)):
                return post.root or earlier
            answer = self._client.chat_postMessage(
                channel=post.channel,
                thread_ts=post.root,
                metadata={"event_type": "ops_rca_post", "event_payload": {"key": post.key}},
                **slack_payload(post.message),
            )
        except SlackApiError as error:
            response = error.response
            if response.status_code == 429:
                wait = {name.lower(): value for name, value in response.headers.items()}.get("retry-after", 1)
                raise Later("rate limited", float(wait)) from None
            if response.status_code >= 500 or response.get("error") in _UNCERTAIN:
                raise ConnectionError from None
            if post.root and response.get("error") in _CANNOT_REPLY:
                return self.send(replace(post, root=None))
            raise Refused(f"Slack answered {response.get('error')}") from None
        return post.root or str(answer["ts"])

    def _find(self, post: Post) -> str | None:
        """Slack has no idempotency key, so look for the one that we put in the message's metadata."""
        query: dict[str, Any] = {"channel": post.channel, "oldest": f"{post.created_at - 300:.6f}", "limit": 200}
        if post.root:
            pages = self._client.conversations_replies(ts=post.root, include_all_metadata=True, **query)
        else:
            pages = self._client.conversations_history(include_all_metadata=True, **query)
        for page in pages:
            for message in page["messages"]:
                if message.get("metadata", {}).get("event_payload", {}).get("key") == post.key:
                    return str(message["ts"])
        return None

    def _check_token(self) -> None:
        try:
            self._client.auth_test()
        except (SlackApiError, OSError) as error:
            if isinstance(error, SlackApiError) and error.response.status_code == 200:
                raise InputError(f"Slack refuses {self._options.bot_token_env}: {error.response['error']}") from None
            log.warning("cannot reach Slack yet: %s", error)

    def _connect(self, socket: SocketModeHandler) -> None:
        while not self._closed.is_set():
            try:
                socket.connect()  # type: ignore[no-untyped-call]
            except (SlackApiError, OSError) as error:
                log.error("no Socket Mode connection to Slack, trying again in 15 s: %s", error)
                self._closed.wait(15)
            else:
                log.info("connected to Slack")
                return

    def _on_command(self, ack: Ack, command: dict[str, str]) -> None:
        self._receive(
            Incoming(
                platform="slack",
                channel=command["channel_id"],
                id=command["trigger_id"],
                root=None,
                person=command["user_id"],
                person_name=command.get("user_name", ""),
                text=_typed(command.get("text", "")),
                is_addressed=True,
                sent_at=time.time(),
            )
        )
        with addressing(language_of(command.get("text", ""), self._language)):
            ack(say("service.chat.on_it"))

    def _on_message(self, event: dict[str, Any], context: BoltContext) -> None:
        if (
            event.get("bot_id")
            or event.get("edited")
            or event.get("subtype") not in (None, "thread_broadcast", "file_share")
        ):
            return
        mention = re.compile(rf"<@{context.bot_user_id}(?:\|[^>]*)?>")
        text = event.get("text", "")
        self._receive(
            Incoming(
                platform="slack",
                channel=event["channel"],
                id=event["ts"],  # a mention comes as two events, and Slack may retry each
                root=event.get("thread_ts", event["ts"]),
                person=event.get("user", ""),
                text=_typed(mention.sub(" ", text)),
                is_addressed=bool(mention.search(text)) or event.get("channel_type") == "im",
                sent_at=float(event["ts"]),
            )
        )


def _typed(text: str) -> str:
    """Slack turns anything like a host name into a link, and escapes three characters."""
    return html.unescape(re.sub(r"<(?:[^<>|]*\|)?([^<>]*)>", r"\1", text)).replace("`", "").strip()
