import re

import pytest

from ops_rca_connectors.devices.stored import write_devices
from ops_rca_connectors.errors import InputError

# `@` is where the secret goes.
LINES = {
    "frr version 8.4\n": """password @
enable password 8 @
agentx @
ip route 10.0.0.0/8 10.0.0.1 ! @
interface eth1
 description @
 ip address 10.0.0.1/30 # @
 ip ospf area 0
 ip ospf authentication message-digest
 ip ospf message-digest-key 1 md5 @
 isis password md5 @
interface eth2
 ip ospf area 0
 ip ospf authentication
 ip ospf authentication-key @ 10.0.0.1
router ospf
 area 1 virtual-link 10.0.0.9 authentication-key @
router bgp 1
 bgp shutdown message @
 neighbor acl peer-group
 neighbor acl password @
 neighbor 10.0.0.2 peer-group acl
 neighbor 10.0.0.2 description @ in
 neighbor 10.0.0.2 shutdown message @
 neighbor 10.0.0.3 password @
rpki
 rpki cache 10.0.0.9 22 user @ preference 1
route-map M permit 1
 description @
 match community @
 set community @
""",
    "version 15.2\n": """enable secret 9 @
username admin privilege 15 password 0 @
snmp-server community @ RW
snmp-server host 10.0.0.9 version 2c @
tacacs-server key 7 @
crypto isakmp key @ address 10.0.0.9
ntp authentication-key 1 md5 @ 7
banner motd ^C
ip route 10.9.0.0 255.255.0.0 @
^C
key chain K
 key 1
  key-string @
interface Gi0/1
 ip address 10.0.0.1 255.255.255.0
 ip ospf 1 area 0
 ip ospf authentication
 ip ospf authentication-key 7 @
 standby 1 authentication @
 ppp chap password 0 @
interface Gi0/2
 ip ospf 1 area 0
 ip ospf authentication message-digest
 ip ospf message-digest-key 1 md5 0 @
router ospf 1
router bgp 1
 template peer-session S
  password @ and @
 neighbor 10.0.0.2 inherit peer-session S
 neighbor 10.0.0.3 password 6 @
ip route 10.0.0.0 255.0.0.0 Null0 name @
access-list 1 remark @
ip access-list extended A
 remark permit @
 permit ip any any
""",
    "sysname r\n": """snmp-agent community write cipher @
aaa
 local-user admin password irreversible-cipher @
acl number 3000
 description @
 rule 5 description permit @
 rule 5 permit ip description @
interface GE0/0/1
 ospf enable 1 area 0
 ospf authentication-mode simple plain @
 vrrp vrid 1 authentication-mode md5 @
interface GE0/0/2
 ospf enable 1 area 0
 ospf authentication-mode hmac-sm3 1 @
interface GE0/0/3
 ospf enable 1 area 0
 ospf authentication-mode md5 @
interface GE0/0/4
 ip address 10.0.0.1 24
ospf 1
 area 0
  authentication-mode hmac-sha256 1 cipher %^%#@%^%#
  network 10.0.0.0 0.0.0.255 description @
bgp 1
 peer 10.0.0.2 password simple @
 peer 10.0.0.3 password cipher @
ip route-static 10.0.0.0 8 NULL0 description @
""",
    "table ip t {\n": """ comment "@"
 chain c {
  udp dport 161 log prefix "@" drop comment "@" # @
 }
}
""",
}


@pytest.mark.parametrize("secret", ["PLANTED", "#PLANTED!", "7 PLANTED", "password PLANTED"])
@pytest.mark.parametrize("head", LINES)
def test_no_secret_is_in_the_model(read, write, head, secret):
    reading = read(write({"configs/r": head + LINES[head].replace("@", secret)}))
    assert reading.status == "complete"
    assert "planted" not in reading.model_dump_json().lower()


@pytest.mark.parametrize("head", LINES)
def test_no_secret_is_in_an_error_or_a_gap(read, write, head):
    text = head + LINES[head].replace("@", "PLANTED")
    damaged = [text[:at] for at in range(0, len(text), 23)]
    damaged += [
        f"{text[: found.end()]}PLANTED{text[found.end() :]}" for found in re.finditer(r"10\.0\.0\.0|area ", text)
    ]
    for part in ("configs", "routes"):
        for content in damaged:
            try:
                shown = [gap.reason for gap in read(write({f"{part}/r": content})).gaps]
            except InputError as error:
                shown = [str(error)]
            assert "PLANTED" not in str(shown)


@pytest.mark.parametrize("dialect", ["frr", "ios", "vrp"])
def test_the_stored_model_is_the_same_and_has_no_secret(read, samples, tmp_path, dialect):
    devices = read(samples / dialect).devices
    write_devices(devices, tmp_path)
    assert read(tmp_path).devices == devices
    assert not re.search(r"PLANTED|[0-9A-F]{20}|65001:4242", (tmp_path / "devices.json").read_text())


def test_secrets_can_be_compared_across_vendors(read, write):
    passwords = {
        "a": "frr version 8.4\nrouter bgp 1\n neighbor 10.0.0.1 password cisco",
        "b": "version 15.2\nrouter bgp 1\n neighbor 10.0.0.1 password 7 0822455D0A16",
        "c": "sysname c\nbgp 1\n peer 10.0.0.1 password simple cisco",
        "d": "sysname d\nbgp 1\n peer 10.0.0.1 password simple other",
        "e": "sysname e\nbgp 1\n peer 10.0.0.1 password cipher %^%#abc%^%#",
        "f": "version 15.2\nrouter bgp 1\n neighbor 10.0.0.1 password 7 <secret hidden>",
    }
    devices = read(write({f"configs/{name}": text for name, text in passwords.items()})).devices
    assert [device.bgp.neighbours[0].settings["password"].value for device in devices] == ["1", "1", "1", "2", "", ""]
