import pytest

from ops_rca_connectors.errors import InputError


@pytest.fixture
def chains(read, samples):
    return {chain.name: chain for chain in read(samples / "frr").devices[0].filters}


def said(chain, handle):
    rules = (rule for rule in chain.rules if rule.handle == handle)
    return [rule.model_dump(exclude_defaults=True, exclude={"line", "handle"}) for rule in rules]


MAYBE = {"is_understood": False}
REPLIES = {"action": "accept", "is_for_replies": True}


@pytest.mark.parametrize(
    ("handle", "rules"),
    [
        (12, [REPLIES, REPLIES | MAYBE]),
        (13, [REPLIES]),
        (14, [{"action": "jump", "target": "inet fw guard", "in_ports": ("eth*",), "out_ports": ("lo",)}]),
        (17, [{"action": "accept", "protocols": ("tcp", "udp"), "destination_ports": ((22, 22), (8000, 8080))}]),
        (18, [{"action": "accept", "protocols": ("ospf",)}]),
        (21, [{"action": "drop", "protocols": ("tcp",), "source_ports": ((1024, 65535),), "is_for_requests": True}]),
        (22, [{"action": "drop"} | MAYBE]),
        (23, [{"action": "drop"} | MAYBE]),
        (24, [{"action": "goto", "target": "inet fw guard"} | MAYBE]),
        (27, [{"action": "accept"} | MAYBE]),
        (28, []),
        (29, [{"action": "drop", "destinations": ("::/0",)}]),
        (30, [{"action": "drop"} | MAYBE]),
        (32, []),
    ],
)
def test_rules(chains, handle, rules):
    assert said(chains["inet fw forward"], handle) == rules


def test_sets_and_negations(chains):
    listed, filled, negated = chains["inet fw guard"].rules
    assert listed.sources == ("10.1.0.0/16", "10.2.0.1/32", "10.3.0.4/30", "10.3.0.8/31", "10.4.0.0/24", "10.5.0.0/24")
    assert not filled.is_understood
    assert (negated.destinations, negated.destination_ports) == (("0.0.0.0/1",), ((0, 52), (54, 65535)))


def test_a_chain_claims_only_the_packets_that_it_sees(chains):
    assert chains["inet fw forward"].drops_the_rest
    assert not chains["ip6 six input"].drops_the_rest
    assert [rule.destinations for rule in chains["ip6 six input"].rules] == [("::/0",)] * 2
    assert (chains["netdev edge in"].hook, chains["netdev edge in"].rules[0].in_ports) == ("prerouting", ("lo",))
    assert "ip off input" not in chains


def test_a_limit_does_not_swallow_the_verdict(configured):
    router = configured("table ip t {\n chain c {\n  limit rate over 1/second burst 9 packets drop\n }\n}\n", "r.nft")
    assert [(rule.action, rule.is_understood) for rule in router.filters[0].rules] == [("drop", False)]


def test_an_empty_ruleset_is_one(configured):
    assert configured("", "r.nft").filter_file == "configs/r.nft"


def test_a_ruleset_that_is_cut_off_is_refused(configured):
    with pytest.raises(InputError, match=r"r\.nft, line 2: a brace"):
        configured("table ip t {\n chain c {", "r.nft")
