import json
import re
from functools import partial
from pathlib import Path
from urllib.parse import quote

import pytest
from pydantic import BaseModel

from ops_rca.agent.redaction import PSEUDONYM, Redactor
from ops_rca.agent.settings import Redaction
from ops_rca_connectors.cluster.model import Cluster, Node, Policy, Requirement
from ops_rca_connectors.devices.model import Device, Line, Port, Setting
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files import open_bundle
from ops_rca_connectors.files.answers import grep
from ops_rca_connectors.links import graph_link
from ops_rca_connectors.prometheus.promql import equal_to, selector
from ops_rca_connectors.query import (
    Changes,
    LogCount,
    LogPattern,
    LogSample,
    Neighbours,
    Series,
    States,
    TraceSample,
    Window,
)
from ops_rca_connectors.reading import Change, Gap, LogLine, Reading, TimeSeries
from ops_rca_connectors.router import Router
from ops_rca_connectors.secrecy import withheld
from tests.support.command import FIRST, LAST
from tests.support.planted import leaks_in, planted_bundle, planted_cluster, planted_devices
from tests.support.toy import WINDOW


def samples(name):
    lines = (Path(__file__).parents[2] / "fixtures/secrets" / name).read_text().split("\n")
    signs = str.maketrans({"⏎": "\n", "␛": "\x1b", "·": None})
    return [line.translate(signs) for line in lines if line and not line.startswith("# ")]


HIDDEN, KEPT = samples("hidden.txt"), samples("kept.txt")


def unmarked(sample):
    return re.sub("[«»]", "", sample)


@pytest.fixture
def redactor(tmp_path):
    return Redactor(Redaction(), tmp_path)


@pytest.mark.parametrize("sample", HIDDEN, ids=range(len(HIDDEN)))
def test_hides_the_secret_and_nothing_else(redactor, sample):
    redacted = redactor.text(unmarked(sample))
    assert PSEUDONYM.sub("█", redacted) == re.sub("(?s)«.*?»", "█", sample)
    assert redactor.text(redacted) == redacted


@pytest.mark.parametrize("text", KEPT, ids=range(len(KEPT)))
def test_leaves_alone(redactor, text):
    assert redactor.text(text) == text


def test_a_large_batch_is_redacted_like_single_texts(redactor):
    texts = [*map(unmarked, HIDDEN), "half a pair \ud83d"]
    assert redactor.texts(texts) == [redactor.text(text) for text in texts]


@pytest.mark.parametrize("escaped", [json.dumps, lambda text: json.dumps(json.dumps(text)), partial(quote, safe="")])
def test_no_escaping_gets_a_secret_through(redactor, escaped):
    planted = [unmarked(one) for one in HIDDEN if "«hunter»" in one and one.isascii()]
    assert [text for text in redactor.texts(list(map(escaped, planted))) if "hunter" in text] == []


def test_one_secret_has_one_pseudonym_however_it_is_written_and_another_has_another(redactor):
    forms = ["PASSWORD=p@ss/1", "amqp://app:p%40ss%2F1@mq", '{"pwd": "p@ss\\/1"}', "mysql -pp@ss/1", withheld("p@ss/1")]
    [same] = {PSEUDONYM.findall(redactor.text(form))[-1] for form in forms}
    assert same == redactor.data({"token": "p@ss/1"})["token"]
    assert same not in redactor.text("PASSWORD=p@ss/2")


def test_what_a_connector_withheld_is_keyed_even_with_redaction_off(tmp_path):
    redactor = Redactor(Redaction(kinds=(), keep=("*",)), tmp_path)
    for mark in (withheld("hunter"), withheld("hunter", "value"), withheld("hunter")[:-4]):
        assert PSEUDONYM.fullmatch(redactor.text(mark))


def test_a_secret_that_one_text_gives_away_is_hidden_in_the_others(redactor):
    texts = ["password=Xk29fLq7", "I will log in with Xk29fLq7", "password=postgres", "postgres is down"]
    told, repeated, _, common = redactor.texts(texts)
    assert (repeated.split()[-1], common) == (told.partition("=")[2], "postgres is down")


def test_pseudonyms_are_stable_and_keyed_by_the_data_folder(redactor, tmp_path):
    first, again, other = PSEUDONYM.findall(redactor.text("a@example.com, a@example.com, b@example.com"))
    assert first == again != other
    assert re.fullmatch(r"\[email-[0-9a-f]{6}\]", first)
    assert Redactor(Redaction(), tmp_path).text("a@example.com") == first
    assert Redactor(Redaction(), tmp_path / "other").text("a@example.com") != first


def test_every_text_of_a_reading_is_redacted_but_no_entity_name(redactor):
    mail, entity = "jane@example.com", "worker@host.example.com"
    series = TimeSeries(
        entity=entity,
        metric="logins",
        labels={"user": mail, "imsi": "262011234567890", "node": entity},
        times=[1],
        values=[2],
        native=f'logins{{user="{mail}"}}',
        link="http://prometheus/graph?g0.expr=logins%7Buser%3D%22jane%40example.com%22%7D",
    )
    plain = TimeSeries(entity=entity, metric="up", times=[1], values=[1], link="http://prometheus/graph?g0.expr=up")
    reading = Reading(
        query=Series(window=WINDOW, entities=(entity,)),
        source="http://jane:hunter2@prometheus",
        status="partial",
        native=mail,
        gaps=(Gap(status="partial", reason=f"{mail} may not read this", source="prometheus"),),
        series=(series, plain),
        lines=(LogLine(timestamp=1, entity=entity, message=f"{entity} greets {mail}"),),
        changes=(Change(timestamp=1, entity=entity, kind="config", summary=f"by {mail}", diff="+password: hunter2"),),
    )
    redacted = redactor.reading(reading)
    assert not re.search("jane|hunter2|262011234567890", redacted.model_dump_json())
    assert redacted.series[0].entity == redacted.series[0].labels["node"] == entity
    assert redacted.lines[0].message.startswith(entity)
    assert redacted.series[1] is plain


def test_a_label_is_hidden_in_the_query_that_selects_by_it(redactor):
    labels = {"password": 'it\'s "up"', "job": "api"}
    natives = {selector(equal_to(labels), "up"): 'job="api"', grep(["m.csv"], ["up", *labels.values()]): "-Fiw api"}
    for native, kept in natives.items():
        link = graph_link("http://prometheus", native, WINDOW)
        one = TimeSeries(entity="api", metric="up", labels=labels, times=[1], values=[1], native=native, link=link)
        reading = Reading(query=Series(window=WINDOW, entities=()), source="x", status="complete", series=(one,))
        [clean] = redactor.reading(reading).series
        assert clean.labels["password"] in clean.native and kept in clean.native
        assert (clean.native.count("up"), clean.link) == (1, None)


def test_a_key_is_context_for_its_value(redactor):
    redacted = redactor.data({"login": {"password": "hunter", "tries": 3}, "entity": "a@example.com"})
    assert PSEUDONYM.fullmatch(redacted["login"]["password"])
    assert (redacted["login"]["tries"], redacted["entity"]) == (3, "a@example.com")


def test_configured_kinds_patterns_exceptions_and_known_secrets(tmp_path):
    options = Redaction(
        kinds=("email",), patterns={"customer": r"CUST-\d+", "hex": "[0-9a-f]{6}"}, keep=("*@ops.example",)
    )
    redactor = Redactor(options, tmp_path, known_secrets=["open sesame"])
    redacted = redactor.text("CUST-1 CUST-12 a@shop.example oncall@ops.example phone=13812 open sesame")
    assert (
        re.sub(r"-[0-9a-f]{6}\]", "]", redacted)
        == "[customer] [customer] [email] oncall@ops.example phone=13812 [secret]"
    )


def test_a_bad_pattern_is_named(tmp_path):
    with pytest.raises(InputError, match=r"redaction\.patterns\.card .*unclosed group"):
        Redactor(Redaction(patterns={"card": "(4"}), tmp_path)


def test_texts_and_patterns_that_make_a_backtracking_engine_hang(tmp_path):
    redactor = Redactor(Redaction(patterns={"slow": "^(a+)+$"}), tmp_path)
    hints = " x@y.z password: token: --token ://a@ phone eyJ value: +123456789 !"
    for unit in ("a", "a.", "1 ", "eyJ", "://a:", "phone1", "-\n", "password ", "token:", "insert into a(b)values"):
        assert redactor.text(unit * 10_000 + hints).endswith("!")


def test_the_lines_of_a_device_are_redacted(redactor):
    line = Line(text="description ask ann@example.com", number=3, under=("interface eth0",))
    device = Device(name="r1", ports=(Port(name="eth0", settings={"mtu": Setting(value="1400", line=line)}),))
    reading = Reading(query=States(window=Window(start=0, end=1)), source="x", status="complete", devices=(device,))
    cleaned = redactor.reading(reading).devices[0].ports[0].settings["mtu"]
    assert (cleaned.value, "ann@" in cleaned.line.text) == ("1400", False)


def planted_in(value):
    """With a secret added to every string, at any depth."""
    if isinstance(value, BaseModel):
        fields = {name: item for name, item in value if name not in ("query", "words", "routes")}
        return value.model_copy(update={name: planted_in(item) for name, item in fields.items()})
    if isinstance(value, dict):
        return {key: planted_in(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(map(planted_in, value))
    return f"{value} password=PLANT" if isinstance(value, str) and not value.startswith("PLANT") else value


def test_whichever_field_a_plug_in_puts_a_secret_in(redactor, tmp_path):
    bundle = planted_devices(tmp_path / "bundle")
    planted_cluster(planted_bundle(bundle) / "kubernetes.json")
    window = Window(start=FIRST, end=LAST)
    counted = LogCount(window=window, patterns=(LogPattern(entity="web"),), step=600)
    queries = [kind(window=window, entities=("web", "api")) for kind in (Series, LogSample, Changes, Neighbours)]
    queries += [counted, States(window=window), TraceSample(window=window, limit=3)]
    readings = Router(open_bundle(bundle).connectors).read_all(queries)
    parts = ("series", "lines", "counts", "changes", "edges", "devices", "clusters", "traces")
    assert all(any(getattr(reading, part) for reading in readings) for part in parts)
    for reading in readings:
        assert leaks_in(repr(redactor.reading(planted_in(reading)))) == []


def test_a_selector_still_matches_the_label_that_was_hidden(redactor):
    policy = Policy(name="p", pods=(Requirement(key="api-key", values=("hunter",)),))
    cluster = Cluster(policies=(policy,), nodes=(Node(name="n", labels={"api-key": "hunter"}),))
    [clean] = redactor.reading(
        Reading(query=States(window=WINDOW), source="x", status="complete", clusters=(cluster,))
    ).clusters
    assert clean.policies[0].pods[0].values[0] == clean.nodes[0].labels["api-key"] != "hunter"


def test_the_shape_of_a_document_is_context_too(redactor):
    document = {
        "env": [{"name": "DB_PASSWORD", "value": "hunter"}, {"name": "MODE", "value": "fast"}],
        "args": ["--token", "hunter", "--mode", "fast"],
        "object": {"kind": "Secret", "data": {"dsn": "hunter"}},
        "headers": {"Authorization": "Bearer hunter", "Cookie": "id=hunter"},
        "password": 123456,
    }
    clean = json.dumps(redactor.data(document))
    assert not re.search("hunter|123456", clean) and clean.count("fast") == 2
