"""Outgoing webhooks: DingTalk group robots, and any program that takes JSON."""

import base64
import hmac
import json
import time
from typing import Any

import requests

from ops_rca.render.chat_formats import plain_text
from ops_rca.server.options import HookOptions, secret
from ops_rca.server.outbox import SEND_TIMEOUT_SECONDS, Later, Post, Refused
from ops_rca_connectors.errors import InputError

_DINGTALK_BUSY = {-1: 0, 130101: 600, 410100: 600}  # error code, and seconds to wait


def exchange(method: str, url: str, **request: Any) -> requests.Response:
    """One attempt, whose failure tells the outbox whether to make another."""
    try:
        answer = requests.request(method, url, timeout=SEND_TIMEOUT_SECONDS, allow_redirects=False, **request)
    except requests.ConnectionError as error:
        # urllib3 wraps an error in MaxRetryError only while it is still connecting, so nothing was sent.
        if type(error.args[0]).__name__ == "MaxRetryError":
            raise Later("cannot connect") from None
        raise
    if answer.status_code == 429 or answer.status_code >= 500:
        wait = answer.headers.get("Retry-After") or answer.headers.get("RateLimit-Reset", "")
        raise Later(f"HTTP {answer.status_code}", int(wait) if wait.isdigit() else 0)
    if answer.status_code >= 300:
        raise Refused(f"HTTP {answer.status_code}")
    return answer


class Hook:
    rate = (10, 1.0)

    def __init__(self, options: HookOptions) -> None:
        self._url = secret(options.url_env, "the webhook's address")
        if not self._url.startswith(("http://", "https://")):
            raise InputError(f"{options.url_env} must hold an http:// or https:// address")
        self._secret = secret(options.secret_env, "the webhook's signing secret") if options.secret_env else None

    def _post(self, body: bytes, headers: dict[str, str], **extra: Any) -> requests.Response:
        headers = {"Content-Type": "application/json; charset=utf-8", **headers}
        return exchange("POST", self._url, data=body, headers=headers, **extra)


class Webhook(Hook):
    """Delivers at least once. A repeat has the same `Idempotency-Key`."""

    def send(self, post: Post) -> None:
        message = post.message
        fields = {"version": 1, "outcome": message.outcome, "text": plain_text(message), "link": message.link}
        body = json.dumps(fields | message.facts, ensure_ascii=False).encode()
        headers = {"Idempotency-Key": post.key}
        if self._secret:
            timestamp = str(int(time.time()))
            signature = hmac.digest(self._secret.encode(), f"{timestamp}.".encode() + body, "sha256").hex()
            headers |= {"X-Ops-Rca-Timestamp": timestamp, "X-Ops-Rca-Signature": f"sha256={signature}"}
        self._post(body, headers)


class DingTalk(Hook):
    """Delivers at most once, since a robot can neither read the group nor have a repeat dropped."""

    rate = (18, 60.0)  # more than 20 a minute blocks the robot for ten minutes

    def send(self, post: Post) -> None:
        if post.may_have_arrived:
            raise Refused("an earlier attempt got no answer and may have arrived")
        signing = {}
        if self._secret:
            timestamp = str(int(time.time() * 1000))
            digest = hmac.digest(self._secret.encode(), f"{timestamp}\n{self._secret}".encode(), "sha256")
            signing = {"timestamp": timestamp, "sign": base64.b64encode(digest).decode()}
        body = {"msgtype": "text", "text": {"content": plain_text(post.message)}, "at": {"isAtAll": False}}
        answer = self._post(json.dumps(body, ensure_ascii=False).encode(), {}, params=signing).json()
        if code := answer.get("errcode"):
            reason = f"DingTalk error {code}: {answer.get('errmsg')}"
            raise Later(reason, _DINGTALK_BUSY[code]) if code in _DINGTALK_BUSY else Refused(reason)
