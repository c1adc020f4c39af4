import json
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest
import yaml

import ops_rca_scenarios as scenarios
from ops_rca.config import Settings
from ops_rca.server.service import Service
from tests.support import chat
from tests.support.service import Server, running


@pytest.fixture(scope="session")
def storm(tmp_path_factory):
    """A retry storm: `cause` loads `database`, and `job` runs late."""
    folder = scenarios.simulate("retry_storm", 1, tmp_path_factory.mktemp("storm"))
    incident = json.loads((folder / "incident.json").read_text())
    cause, database, job = yaml.safe_load((folder / "expect.yaml").read_text())["causes"][0]["path"]
    return SimpleNamespace(folder=folder, cause=cause, database=database, job=job, **incident)


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Two separate systems, web -> api -> db and mail -> smtp. All of the first is slow from 11:55."""
    folder = tmp_path_factory.mktemp("tiny")
    incident = {"title": "web is slow", "entity": "web", "start": "2026-03-01T12:00:00Z", "end": "2026-03-01T12:10:00Z"}
    rows = [
        f"{1772366400 + 60 * minute},{entity},request_latency_seconds,{level + minute % 3 / 500}"
        for entity, slow in {"web": 2, "api": 1.5, "db": 1, "mail": 0.1, "smtp": 0.1}.items()
        for minute in range(-50, 11)
        for level in [slow if minute >= -5 else 0.1]
    ]
    edges = [{"from": "web", "to": "api"}, {"from": "api", "to": "db"}, {"from": "mail", "to": "smtp"}]
    (folder / "incident.json").write_text(json.dumps(incident))
    (folder / "metrics.csv").write_text("\n".join(["timestamp,entity,metric,value", *rows]))
    (folder / "topology.json").write_text(json.dumps({"edges": edges}))
    return folder


@pytest.fixture(scope="session")
def world(tmp_path_factory, storm, tiny):
    """One server with every chat platform, each of them a stand-in."""
    with ExitStack() as stack:
        slack, feishu, hooks = (stack.enter_context(kind().running()) for kind in (chat.Slack, chat.Feishu, chat.Hooks))
        folder = tmp_path_factory.mktemp("server")
        probe = ["sh", "-c", f"echo ran >> {folder}/probe-calls"]
        (folder / "guarded.toml").write_text(
            f'metrics = "{tiny}/metrics.csv"\ntopology = "{tiny}/topology.json"\ntimezone = "UTC"\n'
            f'[guard.tools.probe]\ncommand = {json.dumps(probe)}\nwhen = "always"\n'
        )
        channels = {f"tiny-{number}": "tiny" for number in range(20)} | {"approve": "guarded", "deny": "guarded"}
        settings = {
            "timezone": "UTC",
            "identity": {"aliases": {storm.job: ["下单"]}},
            "server": {
                "sources": {"tiny": {"bundle": tiny}, "guarded": {"config": "guarded.toml"}},
                "limits": {"body_bytes": 100_000, "messages_per_person_per_minute": 1000},
                "alerts": {"gather_seconds": 0.3},
                "slack": slack.settings(channel="alerts", approvers=["UBOSS"], sources=channels),
                "feishu": feishu.settings(channel="alerts", sources=channels),
                "dingtalk": hooks.settings("dingtalk"),
                "webhook": hooks.settings("webhook"),
            },
        }
        environment = slack.environment() | feishu.environment() | hooks.environment()
        server = stack.enter_context(running(Server(folder, ["--bundle", storm.folder], settings, environment)))
        yield SimpleNamespace(server=server, slack=slack, feishu=feishu, hooks=hooks)


@pytest.fixture
def idle_service(tmp_path, tiny):
    """Opens the service in this process, taking no jobs, so that a test can call each step itself."""

    @contextmanager
    def opened(settings=(), bundle=tiny, **server):
        settings = {"data_dir": tmp_path, "timezone": "UTC", "server": server} | dict(settings)
        service = Service(Settings(**settings), bundle, "http://rca.test")
        service.start(take_jobs=False)
        try:
            yield service
        finally:
            service.stop()

    return opened
