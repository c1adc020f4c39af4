import re
from pathlib import Path

import pytest

from ops_rca.config import Settings, load_settings
from ops_rca.config.settings import ModelSettings
from ops_rca_connectors import InputError

SECRET = "hunter2-hunter2"


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(text, name="ops-rca.toml", encoding="utf-8"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


def test_flags_win_over_the_environment_which_wins_over_the_file(write, monkeypatch):
    write('timezone = "UTC"\nyear = 2020\ndate_order = "dmy"\n[model]\nname = "a"\nmax_calls = 3\nmax_cost = 2')
    monkeypatch.setenv("OPS_RCA_YEAR", "2021")
    monkeypatch.setenv("OPS_RCA_TIMEZONE", "Asia/Tokyo")
    monkeypatch.setenv("OPS_RCA_MODEL__MAX_CALLS", "4")
    monkeypatch.setenv("OPS_RCA_VERSION", "0.1.0")
    settings = load_settings(year=2022, model="b", timezone=None)
    assert (settings.year, settings.timezone, settings.day_first) == (2022, "Asia/Tokyo", True)
    assert (settings.model.name, settings.model.max_calls, settings.model.max_cost) == ("b", 4, 2)
    assert Settings().year is None


def test_loaded_settings_take_further_flags(write, monkeypatch):
    monkeypatch.setenv("OPS_RCA_PROMETHEUS", "http://127.0.0.1:9090")
    monkeypatch.setenv("OPS_RCA_PROMETHEUS__TOKEN", SECRET)
    first = load_settings(write('roles = "r.yaml"\n[[git]]\npath = "."\n[server]\nanything = 1'))
    second = load_settings(first, year=2022)
    assert second.model_dump(exclude={"year"}) == first.model_dump(exclude={"year"})
    assert (second.path, second.prometheus.token.get_secret_value()) == (first.path, SECRET)


def test_paths_in_a_file_are_relative_to_it(write, tmp_path, monkeypatch):
    text = 'topology = "t.json"\nroles = ["r.yaml"]\nmechanisms = "m"\ngit = "../repo"\n'
    monkeypatch.setenv("OPS_RCA_CONFIG", str(write(text + '[prometheus]\nurl = "p"\nca_file = "~/ca"', "etc/a.toml")))
    settings, etc = load_settings(logs="app.log"), tmp_path / "etc"
    assert (settings.topology, settings.git[0].path) == ((etc / "t.json",), etc / "../repo")
    assert (settings.roles_files, settings.mechanism_dirs) == ((etc / "r.yaml",), (etc / "m",))
    assert (settings.prometheus.ca_file, settings.logs) == (Path.home() / "ca", (Path("app.log"),))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_encodings_line_ends_and_letter_case_do_not_matter(write, encoding):
    text = '"Date Order" = "DMY"\r\n[Identity.Aliases]\r\nOrders = "下单服务"\r\n[Prometheus]\r\nURL = "p:9090"\r\n'
    settings = load_settings(write(text, encoding=encoding))
    assert (settings.date_order, settings.prometheus.url) == ("dmy", "http://p:9090")
    assert settings.identity.aliases == {"Orders": ("下单服务",)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[promethues]", "promethues: unknown setting; did you mean prometheus?"),
        ("[guard.tools.x]\nrisc = 1", "guard.tools.x.risc: unknown setting; did you mean risk?"),
        ('[budget]\ntopology = "t"', "budget.topology: unknown setting here; it belongs at the top"),
        ("version = 2\nnew = 1", "has version = 2, and this ops-rca reads version 1"),
        ("[budget]\nseconds = -1", "budget.seconds: must be greater than 0"),
        ("[prometheus]\ntimeout = 3", "prometheus.url: is missing"),
        ('[[prometheus]]\nurl = "a"', "prometheus: must be one table"),
        ('[[git]]\npath = "a"\n[[git]]\nref = "b"', "git[2].path: is missing"),
        ('timezone = "Berlin"', 'timezone: "Berlin" does not name one time zone'),
        ("year = 2020\nYear = 2021", "year: is given twice"),
        ("year = 2020\nurl = http://x", "line 2: not valid TOML"),
        ('[github]\nrepositories = ["a/../b"]', "github.repositories"),
        (f'[prometheus]\nurl = "a"\ntoken = "{SECRET}"', "prometheus.token: a secret does not belong in this file"),
        (f'[model]\napi_key = "{SECRET}"', "use api_key_env"),
        (f'[grafana]\nurl = "a"\nheaders = {{ X-Api-Key = "{SECRET}" }}', "use headers_env"),
        (f'prometheus = "https://me:{SECRET}@a"', "prometheus.url: a login does not belong"),
        (f'prometheus = "https://me:{SECRET}/x@a"', "prometheus.url: a login does not belong"),
        ('[prometheus]\nurl = "a"\nusername = "u"\ntoken_env = "T"', "give only one of"),
    ],
)
def test_a_fault_in_the_file_is_named(write, text, message):
    write(text)
    with pytest.raises(InputError, match=rf"^ops-rca\.toml.*{re.escape(message)}") as caught:
        load_settings()
    assert SECRET not in str(caught.value)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("OPS_RCA_BUDGET__SECONDS", "soon", "OPS_RCA_BUDGET__SECONDS: must be a valid number"),
        ("OPS_RCA_BUDGET__SECS", "1", "OPS_RCA_BUDGET__SECS: unknown setting"),
        ("OPS_RCA_PROMETHUES__URL", "a", "OPS_RCA_PROMETHUES__URL: unknown setting; did you mean prometheus?"),
        ("OPS_RCA_LOGS", "[a", "not valid JSON"),
        ("OPS_RCA_CONFIG", "absent.toml", "absent.toml"),
    ],
)
def test_a_fault_in_the_environment_is_named(monkeypatch, name, value, message):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=re.escape(message)):
        load_settings()


@pytest.mark.parametrize("url", [f"ftp://me:{SECRET}@a", f"http://me:{SECRET}@a:x", f"http://me:12/{SECRET}@a"])
def test_a_bad_url_flag_is_named_but_not_repeated(url):
    with pytest.raises(InputError, match=r"^--prometheus: the URL must") as caught:
        load_settings(prometheus=url)
    assert SECRET not in str(caught.value)


def test_a_login_is_not_sent_to_the_server_of_a_flag(write):
    write('[prometheus]\nurl = "https://a/x"\ntoken_env = "A_TOKEN"')
    assert load_settings(prometheus="https://a/y").prometheus.token_env == "A_TOKEN"
    for url in ("https://b/x", "http://a/x", "https://a:8443/x"):
        assert load_settings(prometheus=url).prometheus.token_env is None


def test_exported_files_replace_the_configured_server_of_their_kind(write):
    write('prometheus = "p"\nelasticsearch = "e"')
    settings = load_settings(metrics=["m.csv"])
    assert (settings.prometheus, settings.elasticsearch.url) == (None, "http://e")


def test_secrets_are_looked_up_only_when_they_are_needed(write, monkeypatch):
    monkeypatch.setenv("OPS_RCA_GITHUB__TOKEN", SECRET)
    settings = load_settings(
        write('[prometheus]\nurl = "p"\ntoken_env = "A_TOKEN"\nheaders_env = { X-Key = "A_TOKEN" }')
    )
    assert settings.github is None
    with pytest.raises(InputError, match=r"A_TOKEN that prometheus\.token_env names is not set"):
        settings.with_secrets()
    monkeypatch.setenv("A_TOKEN", SECRET)
    assert settings.with_secrets().prometheus.request_headers() == {
        "Authorization": f"Bearer {SECRET}",
        "X-Key": SECRET,
    }
    assert SECRET not in repr(settings.with_secrets())


def test_the_models_key_comes_from_a_variable_or_a_file(write, monkeypatch):
    monkeypatch.setenv("A_KEY", SECRET)
    assert ModelSettings(api_key_env="A_KEY").key() == ModelSettings(api_key_file=write(f"{SECRET}\n", "key")).key()
    assert ModelSettings().key() is None
    with pytest.raises(InputError) as caught:
        ModelSettings(api_key_env=SECRET).key()
    assert SECRET not in str(caught.value)
