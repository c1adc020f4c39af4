"""Loopback stand-ins for the chat platforms, after their API documents. They refuse what those say is refused."""

import base64
import hashlib
import hmac
import itertools
import json
import os
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import requests
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.support.service import eventually

HANG_UP = object()


class StandIn:
    def __init__(self):
        self.messages = []
        self.recalled = set()  # ids of messages that their senders took back
        self.frames = []
        self.socket = None
        self.numbers = itertools.count(1)
        self.before_post = self.after_post = lambda request: None  # either may return an answer of its own

    @contextmanager
    def running(self, monkeypatch=None):
        """With `monkeypatch`, its variables are set for a service in this process."""
        answer = self.answer

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                self.raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                is_json = "json" in self.headers.get("Content-Type", "") and self.raw
                self.query = dict(parse_qsl(urlsplit(self.path).query))
                self.body = json.loads(self.raw) if is_json else dict(parse_qsl(self.raw.decode()))
                if (reply := answer(urlsplit(self.path).path, self)) is HANG_UP:
                    return
                status, body, headers = reply if isinstance(reply, tuple) else (200, reply, {})
                with suppress(OSError):
                    self.send_response(status)
                    for name, value in {"Content-Type": "application/json", **headers}.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(json.dumps(body).encode())

            do_GET = do_POST

            def log_message(self, *_):
                pass

        class Http(ThreadingHTTPServer):
            request_queue_size = 128

        with Http(("127.0.0.1", 0), Handler) as http, serve(self._connected, "127.0.0.1", 0) as sockets:
            self.url = f"http://127.0.0.1:{http.server_port}"
            self.socket_url = f"ws://127.0.0.1:{sockets.socket.getsockname()[1]}"
            for server in (http, sockets):
                threading.Thread(target=server.serve_forever, daemon=True).start()
            for name, value in self.environment().items() if monkeypatch else ():
                monkeypatch.setenv(name, value)
            try:
                yield self
            finally:
                http.shutdown()

    def _connected(self, socket):
        self.socket = socket
        with suppress(ConnectionClosed):
            for frame in socket:
                self.frames.append(frame)

    def said(self, channel, count):
        """The words of each message in the channel, once there are `count` of them."""
        eventually(lambda: len(self.posted(channel)) >= count)
        return [message["words"] for message in self.posted(channel)]

    def posted(self, channel):
        return [message for message in self.messages if message["channel"] == channel]


def strings_in(value, keys):
    if isinstance(value, dict):
        for key, item in value.items():
            yield from [item] if key in keys and isinstance(item, str) else strings_in(item, keys)
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item, keys)


class Slack(StandIn):
    SECRET, BOT = "slack-signing-secret", "UBOT"

    def settings(self, **options):
        return {"api_url": self.url, **options}

    def environment(self, token="xoxb-test", socket_mode=False):
        way_in = {"SLACK_APP_TOKEN": "xapp-test"} if socket_mode else {"SLACK_SIGNING_SECRET": self.SECRET}
        return {"SLACK_BOT_TOKEN": token, **way_in}

    def answer(self, path, request):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if not token.startswith("xapp-" if path == "/apps.connections.open" else "xoxb-"):
            return {"ok": False, "error": "invalid_auth"}
        if path == "/auth.test":
            return {"ok": True, "user_id": self.BOT, "bot_id": "B1", "team_id": "T1"}
        if path == "/apps.connections.open":
            return {"ok": True, "url": f"{self.socket_url}/link"}
        if path == "/chat.postMessage":
            return self.before_post(request) or self._post(request)
        asked = request.query | request.body
        found = [one for one in self.posted(asked["channel"]) if one.get("thread_ts") == asked.get("ts")]
        shown = ("ts", "text", "metadata") if asked.get("include_all_metadata") in ("1", "true") else ("ts", "text")
        return {"ok": True, "messages": [{key: one[key] for key in shown} for one in found]}

    def _post(self, request):
        blocks = request.body["blocks"]
        if request.body.get("thread_ts") in self.recalled:
            return {"ok": False, "error": "thread_not_found"}
        longest = {"header": 150, "section": 3000}
        if len(blocks) > 50 or any(not 0 < len(b["text"]["text"]) <= longest[b["type"]] for b in blocks if "text" in b):
            return {"ok": False, "error": "invalid_blocks"}
        message = {**request.body, "ts": self.new_ts(), "words": "\n".join(strings_in(blocks, ["text"]))}
        self.messages.append(message | {"at": time.monotonic()})
        return self.after_post(request) or {"ok": True, "ts": message["ts"], "channel": message["channel"]}

    def new_ts(self):
        return f"{int(time.time())}.{next(self.numbers):06}"

    def event(self, channel, text, thread=None, user="U1", mention=True, **fields):
        event = {"type": "app_mention" if mention else "message", "channel": channel, "user": user, "ts": self.new_ts()}
        event |= {"text": f"<@{self.BOT}> {text}" if mention else text, **({"thread_ts": thread} if thread else {})}
        return {"type": "event_callback", "team_id": "T1", "event_id": f"Ev{event['ts']}", "event": event | fields}

    def command(self, channel, text):
        names = {"command": "/rca", "team_id": "T1", "user_id": "U1", "user_name": "ana"}
        return {**names, "channel_id": channel, "text": text, "trigger_id": self.new_ts()}

    def deliver(self, server, payload, age=0, secret=SECRET):
        is_form = "command" in payload
        body, timestamp = urlencode(payload) if is_form else json.dumps(payload), str(int(time.time()) - age)
        headers = {
            "Content-Type": "application/x-www-form-urlencoded" if is_form else "application/json",
            "X-Slack-Request-Timestamp": timestamp,
            "X-Slack-Signature": "v0="
            + hmac.digest(secret.encode(), f"v0:{timestamp}:{body}".encode(), "sha256").hex(),
        }
        return requests.post(f"{server.url}/slack/events", body, headers=headers, timeout=30)

    def say(self, server, channel, text, thread=None, **keywords):
        payload = self.event(channel, text, thread, **keywords)
        self.deliver(server, payload).raise_for_status()
        return payload["event"]["ts"]


class Feishu(StandIn):
    KEY, TOKEN, BOT = "feishu-encrypt-key", "feishu-verification-token", "ou_bot"

    def settings(self, **options):
        return {"api_url": self.url, "app_id": "cli_test", **options}

    def environment(self, callbacks=True):
        keys = {"FEISHU_ENCRYPT_KEY": self.KEY, "FEISHU_VERIFICATION_TOKEN": self.TOKEN} if callbacks else {}
        return {"FEISHU_APP_SECRET": "app-secret", **keys}

    def answer(self, path, request):
        if path.endswith("/tenant_access_token/internal"):
            return {"code": 0, "tenant_access_token": "t-test", "expire": 7200}
        if path == "/callback/ws/endpoint":
            return {"code": 0, "data": {"URL": f"{self.socket_url}/ws?device_id=1&service_id=1"}}
        if request.headers.get("Authorization") != "Bearer t-test":
            return 400, {"code": 99991663, "msg": "invalid access token"}, {}
        if path == "/open-apis/bot/v3/info":
            return {"code": 0, "bot": {"open_id": self.BOT}}
        return self.before_post(request) or self._post(path, request)

    def _post(self, path, request):
        body = request.body
        if len(request.raw) > 30_000 or len(body["uuid"]) > 50:
            return 400, {"code": 230025, "msg": "too long"}, {}
        message = next((one for one in self.messages if one["uuid"] == body["uuid"]), None)
        root = path.split("/")[-2] if path.endswith("/reply") else None
        if root in self.recalled:
            return 400, {"code": 230011, "msg": "The message was withdrawn."}, {}
        if message is None:
            channel = body.get("receive_id") or root.partition(".")[2]
            words = "\n".join(strings_in(json.loads(body["content"]), ["content", "url"]))
            message = {**body, "id": self.new_id(channel), "channel": channel, "root": root, "words": words}
            self.messages.append(message)
        return self.after_post(request) or {"code": 0, "data": {"message_id": message["id"]}}

    def new_id(self, channel):
        return f"om_{next(self.numbers)}.{channel}"

    def event(self, channel, text, root=None, mention=BOT):
        message = {
            "message_id": self.new_id(channel),
            "root_id": root,
            "chat_id": channel,
            "chat_type": "group",
            "message_type": "text",
            "create_time": str(int(time.time() * 1000)),
            "content": json.dumps({"text": f"@_user_1 {text}" if mention else text}),
            "mentions": [{"key": "@_user_1", "id": {"open_id": mention}}] if mention else None,
        }
        return {
            "schema": "2.0",
            "header": {"event_id": os.urandom(8).hex(), "event_type": "im.message.receive_v1", "token": self.TOKEN},
            "event": {"sender": {"sender_id": {"open_id": "ou_li"}, "sender_type": "user"}, "message": message},
        }

    def frame(self, payload):
        """A data frame of the long connection, in protobuf: four numbers, headers (field 5) and a payload (8)."""

        def field(number, data):
            size = bytes([len(data)]) if len(data) < 128 else bytes([len(data) & 127 | 128, len(data) >> 7])
            return bytes([number << 3 | 2]) + size + data

        headers = {b"type": b"event", b"message_id": b"1", b"trace_id": b"1", b"sum": b"1", b"seq": b"0"}
        pairs = b"".join(field(5, field(1, key) + field(2, value)) for key, value in headers.items())
        return bytes([8, 0, 16, 0, 24, 1, 32, 1]) + pairs + field(8, json.dumps(payload).encode())

    def deliver(self, server, payload, age=0, key=KEY, signed=True):
        from Crypto.Cipher import AES
        from Crypto.Util.Padding import pad

        cipher = AES.new(hashlib.sha256(key.encode()).digest(), AES.MODE_CBC)
        sealed = cipher.iv + cipher.encrypt(pad(json.dumps(payload).encode(), 16))
        body, timestamp = json.dumps({"encrypt": base64.b64encode(sealed).decode()}), str(int(time.time()) - age)
        headers = {
            "X-Lark-Request-Timestamp": timestamp,
            "X-Lark-Request-Nonce": "nonce",
            "X-Lark-Signature": hashlib.sha256(f"{timestamp}nonce{key}{body}".encode()).hexdigest(),
        }
        return requests.post(f"{server.url}/feishu/events", body, headers=headers if signed else {}, timeout=30)


class PagerDuty(StandIn):
    """Its notes API. A note's `channel` is the incident's id."""

    SECRET, KEY, USER = "pagerduty-signing-secret", "pagerduty-api-key", "rca@example.com"

    def settings(self):
        return {"api_url": self.url, "from_email": self.USER}

    def environment(self):
        return {"PAGERDUTY_WEBHOOK_SECRET": f"of-another-subscription, {self.SECRET}", "PAGERDUTY_API_KEY": self.KEY}

    def answer(self, path, request):
        _, collection, incident, part = path.split("/")
        if request.headers.get("Authorization") != f"Token token={self.KEY}":
            return 401, {}, {}
        if (collection, part) != ("incidents", "notes"):
            return 404, {"error": {"code": 2100, "message": "Not Found"}}, {}
        if request.command == "GET":
            return {"notes": [{"content": note["words"]} for note in self.posted(incident)]}
        if request.headers.get("From") != self.USER or not request.body["note"]["content"]:
            return 400, {"error": {"code": 2001, "message": "Invalid Input Provided"}}, {}
        if early := self.before_post(request):
            return early
        self.messages.append({"channel": incident, "words": request.body["note"]["content"]})
        return self.after_post(request) or (201, request.body, {})

    def event(self, incident, title, service, created_at, kind="triggered", occurred_at=None):
        data = {"id": incident, "type": "incident", "title": title, "created_at": created_at, "urgency": "high"}
        data |= {"html_url": f"https://acme.pagerduty.example/incidents/{incident}", "priority": None}
        data |= {"service": {"id": "PSVC123", "summary": service, "type": "service_reference"}}
        event = {"id": str(next(self.numbers)), "event_type": f"incident.{kind}", "resource_type": "incident"}
        return {"event": event | {"occurred_at": occurred_at or created_at, "agent": None, "data": data}}

    def signed(self, payload, secrets=(SECRET,)):
        """Keywords for a POST."""
        body = json.dumps(payload, ensure_ascii=False).encode()
        signatures = [f"v1={hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()}" for secret in secrets]
        return {"content": body, "headers": {"X-PagerDuty-Signature": ",".join(signatures)}}


class Hooks(StandIn):
    """A DingTalk robot at /dingtalk, and a receiver of our own webhook at /webhook."""

    SECRET = "SEC-hook-secret"

    def settings(self, name):
        return {"url_env": f"TEST_{name.upper()}_URL", "secret_env": "TEST_HOOK_SECRET"}

    def environment(self):
        urls = {"TEST_DINGTALK_URL": f"{self.url}/dingtalk?access_token=x", "TEST_WEBHOOK_URL": f"{self.url}/webhook"}
        return {**urls, "TEST_HOOK_SECRET": self.SECRET}

    def answer(self, path, request):
        if early := self.before_post(request):
            return early
        if path == "/dingtalk":
            timestamp = request.query["timestamp"]
            digest = hmac.digest(self.SECRET.encode(), f"{timestamp}\n{self.SECRET}".encode(), "sha256")
            if (
                request.query["sign"] != base64.b64encode(digest).decode()
                or abs(time.time() - int(timestamp) / 1000) > 3600
            ):
                return {"errcode": 310000, "errmsg": "sign not match"}
            words = request.body["text"]["content"]
        else:
            signed = f"{request.headers['X-Ops-Rca-Timestamp']}.".encode() + request.raw
            if (
                request.headers["X-Ops-Rca-Signature"]
                != "sha256=" + hmac.digest(self.SECRET.encode(), signed, "sha256").hex()
            ):
                return 401, {}, {}
            words = request.body["text"]
        key = request.headers.get("Idempotency-Key")
        self.messages.append({**request.body, "channel": path[1:], "words": words, "key": key})
        return self.after_post(request) or {"errcode": 0}
