import re

import pytest

from ops_rca.agent.redaction import BATCH, PSEUDONYM, Redactor
from ops_rca.agent.settings import Redaction
from ops_rca_connectors.devices.model import Device, Line, Port, Setting
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.query import Series, States, Window
from ops_rca_connectors.reading import Change, Gap, LogLine, Reading, TimeSeries
from tests.support.toy import WINDOW

HIDDEN = [
    ("connect postgres://app:s3cr@t@db:5432/orders failed", "s3cr@t"),
    ("redis://:hunter2@cache:6379", "hunter2"),
    ("dsn app:hunter2@tcp(db:3306)/orders", "hunter2"),
    ("Authorization: Basic dXNlcjpwYXNz", "dXNlcjpwYXNz"),
    ("retrying with Bearer abc123def456", "abc123def456"),
    ("Cookie: session=abcdef; theme=dark", "abcdef"),
    ("GET /v1/orders?access_token=abcdef&page=2", "abcdef"),
    ('{"password": "two words", "user": "x"}', "words"),
    ('{\\"password\\":\\"hunter\\"}', "hunter"),
    ('{"client_secret":"opensesame"}', "opensesame"),
    ("-DB_PASSWORD=old\n+DB_PASSWORD=123456", "123456"),
    ("+  api_key: opensesame", "opensesame"),
    ("   - name: DB_PASSWORD\n-    value: oldpass\n+    value: newpass", "oldpass"),
    ("   - name: DB_PASSWORD\n-    value: oldpass\n+    value: newpass", "newpass"),
    ("mysqld --password hunter --port 3306", "hunter"),
    ("ALTER ROLE app WITH PASSWORD 'hunter'", "hunter"),
    ("+username admin privilege 15 secret 5 $1$abcd$efgh", "$1$abcd$efgh"),
    ("+ neighbor 10.0.0.1 password bgpword", "bgpword"),
    ("+ ip ospf message-digest-key 1 md5 ospfword", "ospfword"),
    ("command: neighbor 10.0.0.1 password bgpword logged", "bgpword"),
    ("+ ospf authentication-mode md5 1 plain ospfword", "ospfword"),
    ("+tacacs-server host 10.0.0.9 key tacword", "tacword"),
    ("+snmp-agent community read snmpword", "snmpword"),
    ("+snmp-server community private RW", "private"),
    ('set system root-authentication encrypted-password "$6$salt$hash"', "$6$salt$hash"),
    ("local-user admin password irreversible-cipher %^%#abc%^%#", "%^%#abc"),
    ("+-----BEGIN RSA PRIVATE KEY-----\n+MIIEowIBAAKC\n+-----END RSA PRIVATE KEY-----", "MIIEowIBAAKC"),
    ("got eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl here", "eyJzdWIiOiIxIn0"),
    ("key AKIA" + "EXAMPLE0" * 2 + " denied", "EXAMPLE0"),
    ("cloning with ghp_" + "x1" * 18, "x1x1"),
    ("登录失败，密码：abc123，请重试", "abc123"),
    ("mail to Jane.Doe+shop@example.co.uk bounced.", "Jane.Doe"),
    ("用户jane@example.com登录失败", "jane"),
    ("GET /reset?user=jane%40example.com", "jane"),
    ("calling +49 30 1234 5678 now", "1234 5678"),
    ("sms failed phone=13812345678", "13812345678"),
    ("手机号13812345678验证失败", "13812345678"),
    ("call (415) 555-2671", "555-2671"),
    ("attach rejected imsi-262011234567890", "262011234567890"),
    ("UE 460001234567890 detached", "460001234567890"),
]
ORDINARY = [
    "2026-03-01T14:00:00.123+08:00 took 1700000000123 ms at 1700000000",
    "order 138123456789012 request 550e8400-e29b-41d4-a716-446655440000",
    "memory limit 17179869184 bytes, grew by +17179869184 bytes",
    "connection from 10.20.30.40:5432 and fe80::1%eth0 as user@db",
    "Started getty@tty1.service on rabbit@mq-1.example.com via eth0@if5",
    "pulled app@sha256:0123456789abcdef and left-pad@1.3.0 from git@github.com:org/repo.git",
    'FATAL: password authentication failed for user "app"',
    "invalid token: expired; secret: not found; max_tokens=4096 token_ttl: 300",
    "password_min_length: 12",
    "-max_connections: 50\n+max_connections: 200\n+1700000000123",
    "https://grafana.example.com:3000/d/abc?from=1700000000000&to=now",
    "BGP community 65000:100 added; hotel 12345678 booked; task-runner-0123456789abcdef0123 ok",
    "caller=main.go:123 ts=2026-03-01 level=info",
    "连接池已满，等待 30000 毫秒，订单 20260301123456",
]


@pytest.fixture
def redactor(tmp_path):
    return Redactor(Redaction(), tmp_path)


@pytest.mark.parametrize(("text", "secret"), HIDDEN)
def test_hides(redactor, text, secret):
    redacted = redactor.text(text)
    assert secret not in redacted
    assert PSEUDONYM.search(redacted)
    assert redactor.text(redacted) == redacted


@pytest.mark.parametrize("text", ORDINARY)
def test_leaves_alone(redactor, text):
    assert redactor.text(text) == text


@pytest.mark.parametrize("copies", [1, 10])
def test_a_large_batch_is_redacted_like_single_texts(redactor, copies):
    texts = [f"{n}\n{text}" for n in range(copies) for text, _ in HIDDEN] + [f"line {n} \ud83d" for n in range(BATCH)]
    assert redactor.texts(texts) == [redactor.text(text) for text in texts]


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
    for unit in ("a", "a.", "1 ", "eyJ", "://a:", "phone1", "-\n", "password "):
        assert redactor.text(unit * 10_000 + hints).endswith("!")


def test_the_lines_of_a_device_are_redacted(redactor):
    line = Line(text="description ask ann@example.com", number=3, under=("interface eth0",))
    device = Device(name="r1", ports=(Port(name="eth0", settings={"mtu": Setting(value="1400", line=line)}),))
    reading = Reading(query=States(window=Window(start=0, end=1)), source="x", status="complete", devices=(device,))
    cleaned = redactor.reading(reading).devices[0].ports[0].settings["mtu"]
    assert (cleaned.value, "ann@" in cleaned.line.text) == ("1400", False)
