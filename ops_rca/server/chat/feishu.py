"""Feishu and Lark, through lark-oapi: signed HTTP callbacks when there is an encrypt key, else a long connection."""

import hashlib
import hmac
import json
import logging
import os
import threading
import time
from collections.abc import Mapping
from typing import Any

import lark_oapi as lark  # type: ignore[import-untyped]
from lark_oapi.api.im import v1 as im  # type: ignore[import-untyped]
from lark_oapi.core.exception import ObtainAccessTokenException  # type: ignore[import-untyped]

from ops_rca.render.chat_formats import feishu_card
from ops_rca.server.chat.incoming import Incoming, Receiver
from ops_rca.server.options import FeishuOptions, secret
from ops_rca.server.outbox import SEND_TIMEOUT_SECONDS, Later, Post, Refused
from ops_rca_connectors.errors import InputError

log = logging.getLogger(__name__)

_RATE_LIMITED = (230020, 99991400, 11232)
# The message to reply to was recalled or deleted, its thread is gone, or the group has no threads.
_CANNOT_REPLY = (230011, 231003, 230019, 230071)
_SIGNED_HEADERS = ("X-Lark-Request-Timestamp", "X-Lark-Request-Nonce", "X-Lark-Signature")
_OLDEST_CALLBACK_SECONDS = 300
_REFUSAL = 401, "application/json", '{"detail": "the Feishu signature is missing, wrong or too old"}'


class Feishu:
    rate = (4, 1.0)  # all the bots of a group share five a second

    def __init__(self, options: FeishuOptions) -> None:
        self._options = options
        self._app_secret = secret(options.app_secret_env, "the Feishu app secret")
        self._encrypt_key = os.environ.get(options.encrypt_key_env, "").strip()
        self._open_id: str | None = None
        builder = lark.Client.builder().app_id(options.app_id).app_secret(self._app_secret)
        self._client = builder.domain(options.api_url).timeout(SEND_TIMEOUT_SECONDS).build()

    def listen(self, receive: Receiver) -> None:
        try:
            self._own_id()
        except ObtainAccessTokenException as error:
            raise InputError(f"Feishu refuses the app id or {self._options.app_secret_env}: {error.msg}") from None
        except OSError as error:
            log.warning("cannot reach Feishu yet: %s", type(error).__name__)
        self._receive = receive
        token = secret(self._options.verification_token_env, "the verification token") if self._encrypt_key else ""
        builder = lark.EventDispatcherHandler.builder(self._encrypt_key, token)
        self._events = builder.register_p2_im_message_receive_v1(self._on_message).build()
        if not self._encrypt_key:
            connection = lark.ws.Client(
                self._options.app_id, self._app_secret, lark.LogLevel.WARNING, self._events, self._options.api_url
            )
            threading.Thread(target=connection.start, name="feishu", daemon=True).start()

    def handle(self, body: bytes, headers: Mapping[str, str]) -> tuple[int, str, str]:
        signed = {name: headers.get(name.lower(), "") for name in _SIGNED_HEADERS}
        if not self._encrypt_key or not (self._is_signed(body, *signed.values()) or self._is_challenge(body)):
            return _REFUSAL
        request = lark.RawRequest()
        request.uri, request.body, request.headers = "/feishu/events", body, signed
        answer = self._events.do(request)
        return answer.status_code, "application/json", answer.content.decode()

    def close(self) -> None:
        """The SDK cannot close its connection; it ends with the process."""

    def send(self, post: Post) -> str:
        """Feishu drops a second message with the same `uuid`, for an hour."""
        content = json.dumps(feishu_card(post.message), ensure_ascii=False)
        try:
            answer = self._reply(post.root, content, post.key) if post.root else None
            if answer is not None and answer.success():
                return str(post.root)
            if answer is None or answer.code in _CANNOT_REPLY:
                # Feishu does not say whether a refused request uses its `uuid` up.
                answer = self._create(post.channel, content, f"{post.key}-anew" if post.root else post.key)
        except (ObtainAccessTokenException, json.JSONDecodeError) as error:
            raise Later(f"Feishu gave no usable answer ({type(error).__name__})") from None
        if answer.success():
            return str(answer.data.message_id)
        reason = f"Feishu error {answer.code}: {answer.msg}"
        if answer.code in _RATE_LIMITED or answer.raw.status_code == 429 or answer.raw.status_code >= 500:
            raise Later(reason, float(answer.raw.headers.get("x-ogw-ratelimit-reset", 0)))
        raise Refused(reason)

    def _reply(self, root: str, content: str, uuid: str) -> Any:
        body = im.ReplyMessageRequestBody.builder().reply_in_thread(True)
        body = body.msg_type("interactive").content(content).uuid(uuid)
        request = im.ReplyMessageRequest.builder().message_id(root).request_body(body.build())
        return self._client.im.v1.message.reply(request.build())

    def _create(self, channel: str, content: str, uuid: str) -> Any:
        body = im.CreateMessageRequestBody.builder().receive_id(channel)
        body = body.msg_type("interactive").content(content).uuid(uuid)
        request = im.CreateMessageRequest.builder().receive_id_type("chat_id").request_body(body.build())
        return self._client.im.v1.message.create(request.build())

    def _is_signed(self, body: bytes, timestamp: str, nonce: str, signature: str) -> bool:
        """The SDK checks the signature too, but not its age, and answers a wrong one with 500."""
        if not timestamp.isdecimal() or abs(time.time() - int(timestamp[:20])) > _OLDEST_CALLBACK_SECONDS:
            return False
        expected = hashlib.sha256(f"{timestamp}{nonce}{self._encrypt_key}".encode() + body).hexdigest()
        return hmac.compare_digest(expected.encode(), signature.encode())

    def _is_challenge(self, body: bytes) -> bool:
        """The check of a new callback address is encrypted but not signed."""
        try:
            plaintext = lark.AESCipher(self._encrypt_key).decrypt_str(json.loads(body)["encrypt"])
            return bool(json.loads(plaintext)["type"] == "url_verification")
        except (ValueError, KeyError, TypeError, RecursionError):
            return False

    def _own_id(self) -> str | None:
        if self._open_id is None:
            request = lark.BaseRequest.builder().http_method(lark.HttpMethod.GET).uri("/open-apis/bot/v3/info")
            answer = self._client.request(request.token_types({lark.AccessTokenType.TENANT}).build())
            self._open_id = json.loads(answer.raw.content).get("bot", {}).get("open_id")
        return self._open_id

    def _on_message(self, event: Any) -> None:
        message, sender = event.event.message, event.event.sender
        if sender.sender_type != "user" or message.message_type not in ("text", "post"):
            return
        text, mentions = _text_of(json.loads(message.content)), message.mentions or []
        for mention in sorted(mentions, key=lambda mention: -len(mention.key)):
            text = text.replace(mention.key, " ")
        self._receive(
            Incoming(
                platform="feishu",
                channel=message.chat_id,
                id=message.message_id,  # a redelivery may have a new event id
                root=message.root_id or message.message_id,
                person=sender.sender_id.open_id,
                text=text.strip(),
                is_addressed=message.chat_type == "p2p" or any(one.id.open_id == self._own_id() for one in mentions),
                sent_at=int(message.create_time) / 1000,
            )
        )


def _text_of(content: dict[str, Any]) -> str:
    if "text" in content:
        return str(content["text"])
    return " ".join(part.get("text", "") for line in content.get("content", []) for part in line)
