"""Links are compared with the formats that Grafana and Kibana document. Neither program is run."""

import json
import re
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from ops_rca import InputError
from ops_rca.api.sources import open_sources
from ops_rca.config import load_settings
from ops_rca_connectors.links import discover_link, with_query
from ops_rca_connectors.query import Window

WINDOW = Window(start=1_700_000_000, end=1_700_000_600.5)
ODD = """sum(irate(x{a="b&c=d #'!% 订单\\\\"}[20s])) + 1"""


def options(**tables):
    return open_sources(load_settings(**tables))[0].options


def pane_of(link):
    fields = parse_qs(urlsplit(link).query)
    assert fields["schemaVersion"] == ["1"]
    (pane,) = json.loads(fields["panes"][0]).values()
    return pane


def test_explore_opens_the_query_in_its_data_source_over_the_window():
    source = options(prometheus={"url": "p:1", "grafana_url": "https://g/base/", "grafana_datasource": "P1"})
    link = with_query(source.link("up{}", WINDOW), ODD)
    assert link.startswith("https://g/base/explore?")
    assert pane_of(link) == {
        "datasource": "P1",
        "queries": [
            {"refId": "A", "datasource": {"type": "prometheus", "uid": "P1"}, "expr": ODD, "editorMode": "code"}
        ],
        "range": {"from": "1700000000000", "to": "1700000600500"},
    }


def test_a_grafana_that_is_read_for_changes_is_linked_to_as_well_without_its_login():
    grafana = {"url": "http://ops:hunter2@g:3000"}
    link = options(loki="l:1", grafana=grafana).explore_link("loki", '{app="a"}', WINDOW)
    assert link.startswith("http://g:3000/explore?") and pane_of(link)["queries"][0]["queryType"] == "range"
    assert pane_of(with_query(link, 'sum(count_over_time({app="a"} [1s]))'))["queries"][0]["queryType"] == "instant"
    assert options(prometheus={"url": "p:1", "links": False}, grafana=grafana).link("up{}", WINDOW) is None


@pytest.mark.parametrize(("table", "key"), [("prometheus", "grafana_url"), ("elasticsearch", "dashboards_url")])
def test_an_address_keeps_no_credentials_and_must_be_one(table, key):
    given = "https://ops:hunter2@ui.example/base/?auth_token=abc#x"
    assert getattr(options(**{table: {"url": "s:1", key: given}}), key) == "https://ui.example/base"
    for bad in ("javascript://x/%0Aalert(1)", "http://ops:hunter2@", "http://ui:port", "http://a b"):
        with pytest.raises(InputError, match=key) as error:
            options(**{table: {"url": "s:1", key: bad}})
        assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    ("in_data_explorer", "start"),
    [
        (False, "http://k/app/discover#/?_g=(time:"),
        (True, "http://k/app/data-explorer/discover#?_a=(metadata:(indexPattern:'logs',view:discover))&_g=(time:"),
    ],
)
def test_discover_gets_the_query_as_one_rison_string(in_data_explorer, start):
    link = with_query(discover_link("http://k", "a:b", WINDOW, "logs", in_data_explorer=in_data_explorer), ODD)
    assert link.startswith(f"{start}(from:'2023-11-14T22:13:20.000Z',to:'2023-11-14T22:23:20.500Z'))&")
    (rison,) = re.findall(r"language:lucene,query:'((?:[^'!]|!.)*)'\)\)$", unquote(link))
    assert re.sub("!(.)", r"\1", rison) == ODD and "'logs'" in link


def test_a_plug_ins_link_is_not_passed_off_as_that_of_another_query():
    assert with_query("https://metrics.example/view?q=up", "irate(up{}[1m])") is None
