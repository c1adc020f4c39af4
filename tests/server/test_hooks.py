import time

import pytest

from ops_rca.render.chat import Message
from ops_rca.server.outbox import Later
from ops_rca.server.tables import posts
from tests.support import chat
from tests.support.service import Process, running


@pytest.fixture
def hooks(monkeypatch):
    with chat.Hooks().running(monkeypatch) as hooks:
        yield hooks


def test_posts_queued_within_a_second_keep_their_order(idle_service, hooks, tiny, tmp_path):
    with idle_service(webhook=hooks.settings("webhook")) as service:
        for number in range(5):
            with service.database.write() as db:
                [thread] = service.outbox.open_alert_threads(db, "run")
                service.outbox.post(db, thread, str(number), Message(title=str(number)))
            time.sleep(0.002)
    settings = {"server": {"webhook": hooks.settings("webhook"), "public_url": "http://rca.test"}}
    with running(Process(tmp_path, ["worker", "--bundle", tiny], settings, {"OPS_RCA_DATA_DIR": str(tmp_path)})):
        assert hooks.said("webhook", 5) == list("01234")


def two_attempts(idle_service, hooks, name):
    """The first meets the fault that the test has set up. Returns what became of the post."""
    with idle_service(**{name: hooks.settings(name)}) as service:
        with service.database.write() as db:
            [thread] = service.outbox.open_alert_threads(db, "run")
            service.outbox.post(db, thread, "result", Message(title="Cause unknown"))
        key = service.database.row(posts.select()).key
        with pytest.raises(Later):
            service.outbox.deliver(key)
        hooks.before_post = hooks.after_post = lambda request: None
        service.outbox.deliver(key)
        service.outbox.deliver(key)
        return service.database.row(posts.select()).status


@pytest.mark.parametrize(("name", "refusal"), [("webhook", (503, {}, {})), ("dingtalk", {"errcode": -1})])
def test_a_busy_receiver_gets_the_post_later(idle_service, hooks, name, refusal):
    hooks.before_post = lambda request: refusal
    assert (two_attempts(idle_service, hooks, name), len(hooks.messages)) == ("sent", 1)


def test_dingtalk_never_gets_a_post_twice(idle_service, hooks, caplog):
    hooks.after_post = lambda request: chat.HANG_UP
    assert (two_attempts(idle_service, hooks, "dingtalk"), len(hooks.messages)) == ("failed", 1)
    assert "may have arrived" in caplog.text and "access_token" not in caplog.text


def test_a_webhook_can_tell_a_repeat_by_its_key(idle_service, hooks):
    hooks.after_post = lambda request: chat.HANG_UP
    assert two_attempts(idle_service, hooks, "webhook") == "sent"
    first, second = hooks.messages
    assert first["key"] == second["key"]
