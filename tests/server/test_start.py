import re
import socket
import subprocess

import pytest
import requests

from ops_rca.config import Settings
from ops_rca.server import extras
from ops_rca.server.service import Service
from ops_rca_connectors.errors import InputError
from tests.support import chat
from tests.support.service import COMMAND, Server, running


def test_starts_with_no_set_up_and_keeps_the_token_that_it_made(tmp_path):
    server = Server(tmp_path, environment={"OPS_RCA_API_TOKEN": ""})
    with running(server):
        token = re.search(r"made an API token.*: (\w+)", server.log)[1]
        assert requests.get(f"{server.url}/openapi.json").ok
        assert requests.post(f"{server.url}/v1/diagnoses", json={}).status_code == 401
    with running(server):
        answer = server.post("/v1/diagnoses", {}, {"Authorization": f"Bearer {token}"})
        assert answer.status_code == 422 and "no source is configured" in answer.text
        assert token not in server.log
    assert {(tmp_path / "data" / name).stat().st_mode & 0o777 for name in ("api-token", "server.sqlite")} == {0o600}


def test_a_port_in_use_is_one_message(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [COMMAND, "serve", "--port", str(taken.getsockname()[1])]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    assert re.fullmatch(r"ops-rca: cannot listen on 127.0.0.1:\d+: Address already in use\n", done.stderr)


@pytest.mark.parametrize(
    ("server", "reason"),
    [
        ({"limit": {}}, "server.limit: is not a setting"),
        ({"public_url": "rca.example.com"}, "server.public_url: must be an http"),
        ({"sources": {"old": {}}}, "server.sources.old: give either bundle or config"),
        ({"sources": {"old": {"bundle": "no-such-folder"}}}, "no-such-folder"),
        ({"slack": {"bot_token_env": "TEST_UNSET"}}, "set the environment variable TEST_UNSET to the Slack bot token"),
        ({"database_env": "TEST_MYSQL"}, "must be postgresql://"),
    ],
)
def test_bad_settings_name_their_fault(server, reason, monkeypatch):
    monkeypatch.setenv("TEST_MYSQL", "mysql://user:secret@127.0.0.1/db")
    with pytest.raises(InputError, match=reason):
        Service(Settings(server=server), None, "")


def test_a_wrong_slack_token_is_found_at_the_start(monkeypatch):
    with chat.Slack().running() as slack:
        for name, value in slack.environment(token="wrong").items():
            monkeypatch.setenv(name, value)
        with pytest.raises(InputError, match="Slack refuses SLACK_BOT_TOKEN: invalid_auth"):
            Service(Settings(server={"slack": slack.settings()}), None, "").listen()


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda module: module != "lark_oapi")
    with pytest.raises(InputError, match=r"pip install '\.\[feishu\]'"):
        Service(Settings(server={"feishu": {"app_id": "cli_x"}}), None, "")
