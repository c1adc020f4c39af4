"""Faults in links, routing and the core. Each changes a setting from the onset on and says what is then true."""

import numpy as np

from ops_rca_scenarios.network.equipment import Device, Link, Port
from ops_rca_scenarios.network.forwarding import RECEIVER_LIMIT
from ops_rca_scenarios.network.layout import Network
from ops_rca_scenarios.truth import Cause, Truth


def _truth(network: Network, culprits: list[Device], mechanism: str, actions: list[str]) -> Truth:
    cause = Cause([device.name for device in culprits], [mechanism], network.path_from(culprits[0]), actions)
    return Truth([cause], innocent=[device.name for device in network.devices])


def _both_ends(port: Port) -> list[Device]:
    return [port.device, port.peer.device]


def _an_end(network: Network, links: list[Link]) -> Port:
    link = network.rng.choice(links)
    return network.rng.choice((link.near, link.far))


def _lower_mtu(network: Network, summary: str | None) -> tuple[Port, Truth]:
    port, mtu = _an_end(network, network.plane[1:]), network.rng.choice((1_400, 1_500))
    port.mtu[network.during(network.onset) > 0] = mtu
    network.configure(network.onset, port, "mtu", summary, mtu=mtu)
    return port, _truth(network, _both_ends(port), "mtu_mismatch", ["restore_mtu", "rollback"])


def mtu_mismatch(network: Network) -> Truth:
    """An MTU is lowered several hops away: large packets vanish, no error is logged, and an innocent link flaps."""
    return _lower_mtu(network, "Roll out the baseline template")[1]


def mtu_unrecorded(network: Network) -> Truth:
    """An MTU is lowered with no change record, just after a brief and harmless flap elsewhere on the path."""
    port, truth = _lower_mtu(network, None)
    elsewhere = [link for link in network.tail + network.plane if not {*_both_ends(link.near)} & {*_both_ends(port)}]
    at = network.onset - network.rng.uniform(60, 150)
    network.flap(network.rng.choice(elsewhere), at, at + 1)
    return truth


def link_flap(network: Network) -> Truth:
    """A link on the path keeps losing its carrier."""
    link = network.rng.choice([network.tail[1], *network.plane])
    network.flap(link, network.onset, network.recording.seconds)
    return _truth(network, _both_ends(link.near), "link_flap", ["repair_link", "replace_optic"])


def optical_degradation(network: Network) -> Truth:
    """The light on a link fades until frames are corrupted, large ones most."""
    port = _an_end(network, network.plane)
    faded = np.clip((network.recording.times - network.onset) / network.rng.uniform(120, 300) + 0.7, 0, 1)
    port.rx_power += faded * (RECEIVER_LIMIT + network.rng.uniform(0.1, 0.4) - port.rx_power)
    return _truth(network, _both_ends(port), "optical_degradation", ["replace_optic", "repair_link"])


def port_shutdown(network: Network) -> Truth:
    """The wrong port is shut down: the site is cut off, or falls back on a path that is too small."""
    port = _an_end(network, [network.tail[1], *network.plane[:2]])
    port.enabled *= 1 - network.during(network.onset)
    network.configure(network.onset, port, "shutdown", "Retire unused ports")
    return _truth(network, [port.device], "port_shutdown", ["enable_port", "rollback"])


def vlan_mismatch(network: Network) -> Truth:
    """One end of an access link moves to another VLAN. The link stays up and carries nothing."""
    port, vlan = _an_end(network, network.tail[1:]), network.rng.randint(200, 900)
    port.vlan[network.during(network.onset) > 0] = vlan
    network.configure(network.onset, port, "vlan", "Migrate to the new service plan", vlan=vlan)
    return _truth(network, _both_ends(port), "vlan_mismatch", ["restore_vlan", "rollback"])


def congestion(network: Network) -> Truth:
    """Transit traffic between two outside networks fills one link of the path."""
    port = network.rng.choice(network.plane[1:]).far
    rising = np.clip((network.recording.times - network.onset) / 60, 0, 1)
    transit = port.speed * (0.05 + rising * network.rng.uniform(1.1, 1.3)) * network.recording.drift(0.03)
    port.other_out_bps += transit
    network.port(port.device, 100).other_in_bps = transit
    network.port(port.peer.device, 100).other_out_bps = np.minimum(transit, 0.9 * port.speed)
    return _truth(network, _both_ends(port), "congestion", ["throttle", "add_capacity"])


def acl_block(network: Network) -> Truth:
    """A new filter on a router also matches the tunnels of user traffic."""
    port = network.rng.choice(network.plane[:-1]).far
    port.denies = network.during(network.onset)
    network.configure(network.onset, port, "acl", "Roll out the baseline template")
    return _truth(network, [port.device], "acl_block", ["remove_acl", "rollback"])


def route_blackhole(network: Network) -> Truth:
    """A discard route covers the base station's addresses. Every link and session stays up."""
    port = network.rng.choice(network.plane[:-1]).far
    port.device.null_routed = network.during(network.onset)
    network.configure(network.onset, port, "null_route", "Summarise customer prefixes")
    return _truth(network, [port.device], "route_blackhole", ["restore_route", "rollback"])


def _break_protocol(network: Network, protocol: str, edit: str, summary: str) -> list[Device]:
    port = _an_end(network, [link for link in network.plane if link.protocol == protocol])
    assert port.link
    port.link.peers_agree = 1 - network.during(network.onset)
    network.configure(network.onset - network.rng.uniform(5, 40), port, edit, summary)
    return _both_ends(port)


def bgp_session_down(network: Network) -> Truth:
    """A BGP key is rotated on one side only, and traffic falls back on a path that is too small."""
    culprits = _break_protocol(network, "bgp", "bgp_key", "Rotate peering keys")
    return _truth(network, culprits, "bgp_session_down", ["restore_session", "rollback"])


def ospf_adjacency_stuck(network: Network) -> Truth:
    """A router lets OSPF hellos in but not the unicast exchange, so the adjacency sticks in ExStart."""
    culprits = _break_protocol(network, "ospf", "ospf_filter", "Harden the control plane")
    return _truth(network, culprits, "ospf_adjacency_stuck", ["restore_session", "rollback"])


def _core_truth(network: Network, path: list[Device], mechanism: str, actions: list[str]) -> Truth:
    cause = Cause([path[0].name], [mechanism], [device.name for device in [*path, network.site.device]], actions)
    return Truth([cause], innocent=[device.name for device in network.devices])


def function_stopped(network: Network) -> Truth:
    """The subscriber database is stopped; handsets retry, and the AMF in front of it looks overloaded."""
    network.core.udm_running = 1 - network.during(network.onset)
    return _core_truth(network, [network.udm, network.amf], "function_stopped", ["start_function", "restart"])


def signalling_storm(network: Network) -> Truth:
    """The AMF comes back from maintenance without its contexts, and every handset registers again at once."""
    onset, core = network.onset, network.core
    network.recording.change(onset, network.amf.name, "maintenance", "Patch and restart the AMF")
    core.amf_running = 1 - network.during(onset, onset + 20)
    core.contexts_lost = 0.05 * network.during(onset + 20, onset + 120)
    return _core_truth(network, [network.amf], "signalling_storm", ["throttle", "limit_retries"])


def equal_cost_member(network: Network) -> Truth:
    """An MTU is lowered on one of two equal-cost paths, so only half of the flows suffer."""
    return mtu_mismatch(network)


def slow_polling(network: Network) -> Truth:
    """The light on a link fades, and the routers are polled by SNMP only every five minutes."""
    return optical_degradation(network)


def network_blind_spot(network: Network) -> Truth:
    """A router on the path that has no metrics, logs or change records discards the traffic."""
    truth = route_blackhole(network)
    return truth.hide(truth.causes[0].entities[0])


def network_healthy(network: Network) -> Truth:
    """Somebody reports timeouts, but only a link beside the path is flapping."""
    return Truth(verdicts=["no_incident"])
