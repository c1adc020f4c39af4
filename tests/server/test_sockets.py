"""Slack's Socket Mode and Feishu's long connection, which need no address that the platforms can reach."""

import json

from tests.support import chat
from tests.support.service import Server, eventually, running


def test_both_bots_answer_over_their_sockets(tmp_path, tiny):
    with chat.Slack().running() as slack, chat.Feishu().running() as feishu:
        settings = {"server": {"slack": slack.settings(), "feishu": feishu.settings()}}
        environment = slack.environment(socket_mode=True) | feishu.environment(callbacks=False)
        with running(Server(tmp_path, ["--bundle", tiny], settings, environment)) as server:
            eventually(lambda: slack.socket and feishu.socket)
            for kind, payload in (
                ("events_api", slack.event("C1", "web")),
                ("slash_commands", slack.command("C2", "db")),
            ):
                slack.socket.send(json.dumps({"type": kind, "envelope_id": kind, "payload": payload}))
            eventually(lambda: len(slack.frames) == 2, seconds=3)
            assert {json.loads(frame)["envelope_id"] for frame in slack.frames} == {"events_api", "slash_commands"}
            feishu.socket.send(feishu.frame(feishu.event("oc_1", "web 好慢")))

            for platform, channel in ((slack, "C1"), (slack, "C2"), (feishu, "oc_1")):
                assert "/runs/" in platform.said(channel, 2)[1]
            assert any(b'"code": 200' in frame for frame in feishu.frames)
            # With no signing secret, nothing can prove a callback genuine.
            assert slack.deliver(server, slack.event("C1", "web"), secret="").status_code == 401
            assert feishu.deliver(server, feishu.event("oc_1", "web"), key="").status_code == 401

            server.process.terminate()
            assert server.process.wait(30) == 0 and "Traceback" not in server.log
