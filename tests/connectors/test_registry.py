"""The registry, and the two typed lists that must agree with it."""

import inspect
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import ops_rca
from ops_rca.api.sources import known_entities
from ops_rca.api.window import choose_period
from ops_rca.config import Settings, load_settings
from ops_rca.config.settings import Login
from ops_rca_connectors import InputError, Reading, Window, registry

END = datetime(2026, 3, 4, 10, tzinfo=UTC)


def test_every_source_has_its_setting_and_every_flag_its_keyword():
    assert {source.name for source in registry.SOURCES} <= set(Settings.model_fields)
    assert set(registry.FLAGS) <= set(inspect.signature(ops_rca.diagnose).parameters)


def test_every_table_with_a_login_is_a_server():
    logins = {table | None for table in Login.__subclasses__()}
    tables = {name for name, field in Settings.model_fields.items() if field.annotation in logins}
    assert tables == {source.name for source in registry.SERVERS}


def test_it_imports_nothing_heavy():
    program = "import sys, connectors.registry; print({'pydantic', 'numpy', 'polars', 'requests'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


@pytest.mark.parametrize("flag", registry.FLAGS)
def test_a_bundle_excludes_every_other_source(flag, tmp_path):
    with pytest.raises(InputError, match=f"leave out either --bundle or --{flag}$"):
        ops_rca.diagnose(bundle=tmp_path, **{flag: "other"})


@pytest.mark.parametrize(
    ("typed", "key"),
    [
        ("prod", "context"),
        ("admin@prod.example.com", "context"),
        ("arn:aws:eks:eu-west-1:123456789012:cluster/shop", "context"),
        ("shop/api-prod-example-com:6443/admin", "context"),
        ("dump", "file"),
        ("gone.json", "file"),
        ("gone.json.gz", "file"),
        ("dumps/gone", "file"),
        (Path("gone"), "file"),
    ],
)
def test_kubernetes_names_a_file_or_a_context(typed, key, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "dump").touch()
    (tmp_path / "prod").mkdir()
    (tmp_path / "ops-rca.toml").write_text('[cluster]\ncontext = "other"\n[kubernetes]\nurl = "http://localhost:8001"')
    settings = load_settings(kubernetes=typed)
    assert settings.cluster.model_dump(mode="json", exclude_defaults=True) == {key: str(typed)}
    assert settings.kubernetes.url == "http://localhost:8001"


@pytest.mark.parametrize("given", ["http://localhost:8001", "localhost:8001", {"url": "http://localhost:8001"}])
def test_a_url_still_names_the_source_of_change_records(given):
    settings = load_settings(kubernetes=given)
    assert settings.kubernetes.url == "http://localhost:8001" and settings.cluster is None


class State:
    name, kind, local = "state", "state", True

    def read(self, query):
        span = Window(start=END.timestamp() - 9e6, end=END.timestamp())
        return Reading(query=query, source=self.name, status="complete", entities=("cart",), span=span)


def test_state_alone_gives_names_and_a_window():
    period, _ = choose_period(None, None, None, [State()], Settings())
    assert (period.start, period.end) == (END - timedelta(hours=1), END)
    assert known_entities([State()], period.widened()) == ["cart"]


def test_a_state_lasts_beyond_the_last_time_in_its_file():
    period, _ = choose_period(None, "10m ago", None, [State()], Settings())
    assert period.end - period.start == timedelta(minutes=10)
