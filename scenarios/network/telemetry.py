"""What routers export through SNMP, OpenConfig or node-exporter, and what they log in their vendor's words."""

import numpy as np

from ops_rca_scenarios.network.equipment import Device, Port
from ops_rca_scenarios.recording import Recording, Values
from ops_rca_scenarios.wording import phrasebook

RX_POWER_ALARM = -20.0  # dBm
ROUTES_PER_PEER = 420
_OC = "interfaces_interface_state_"

PORT_LABEL = {"snmp": "ifName", "openconfig": "interface_name", "linux": "device"}
COUNTERS = {
    "in_bytes": ("ifHCInOctets", f"{_OC}counters_in_octets", "node_network_receive_bytes_total"),
    "out_bytes": ("ifHCOutOctets", f"{_OC}counters_out_octets", "node_network_transmit_bytes_total"),
    "in_errors": ("ifInErrors", f"{_OC}counters_in_errors", "node_network_receive_errs_total"),
    "in_discards": ("ifInDiscards", f"{_OC}counters_in_discards", "node_network_receive_drop_total"),
    "out_discards": ("ifOutDiscards", f"{_OC}counters_out_discards", "node_network_transmit_drop_total"),
    "corrupt": (
        "dot3StatsFCSErrors",
        "interfaces_interface_ethernet_state_counters_in_crc_errors",
        "node_ethtool_received_crc_errors",
    ),
    "too_long": (
        "dot3StatsFrameTooLongs",
        "interfaces_interface_ethernet_state_counters_in_oversize_frames",
        "node_ethtool_received_length_errors",
    ),
}
DENIED = {
    "cisco": "acl_matched_packets_total",
    "juniper": "jnxFWCounterPacketCount",
    "huawei": "hwAclAdvancedCount",
    "openconfig": "acl_interfaces_interface_ingress_acl_entry_state_matched_packets",
    "linux": "nftables_rule_packets",
}


def say(event: str, device: Device) -> str:
    dialects = phrasebook(__package__)[event]
    return dialects["frr" if device.vendor == "host" else device.vendor]


def export_device(recording: Recording, device: Device) -> None:
    for port in device.ports:
        _export_traffic(recording, port)
        _export_state(recording, port)
        _log_port(recording, port)
        if port.link and port.link.protocol:
            _export_adjacency(recording, port, port.link.protocol)
        if device.vendor != "host":
            _export_optics(recording, port)
    if device.vendor != "host":
        _export_forwarding(recording, device)
    recording.logs(device.name, say("routine", device), 1 / 60)


def _other_traffic(port: Port) -> Values:
    """What gets out of the port besides the base stations' packets, with the chatter of protocols."""
    room: Values = np.maximum(0, port.speed - port.carried.out_bps)
    return np.minimum(port.other_out_bps + 2e4, room) * port.up


def _export_traffic(recording: Recording, port: Port) -> None:
    device, carried = port.device, port.carried
    labels = {PORT_LABEL[device.telemetry]: port.name}
    received = _other_traffic(port.peer) if port.link else port.other_in_bps
    corrupt, too_long = recording.events(carried.corrupt + 2e-4), recording.events(carried.too_long)
    amounts = {
        "in_bytes": np.round((carried.in_bps + received) * recording.tick / 8),
        "out_bytes": np.round((carried.out_bps + _other_traffic(port)) * recording.tick / 8),
        "in_errors": corrupt + too_long,
        "in_discards": recording.events(carried.wrong_vlan + 1e-3),
        "out_discards": recording.events(carried.out_discards + 2e-3),
        "corrupt": corrupt,
        "too_long": too_long,
    }
    column = list(PORT_LABEL).index(device.telemetry)
    for quantity, each_tick in amounts.items():
        recording.total(device.name, COUNTERS[quantity][column], each_tick, **labels)
    if port.denies.any():  # a rule has a counter only once it exists
        metric = DENIED[device.vendor if device.telemetry == "snmp" else device.telemetry]
        recording.total(device.name, metric, recording.events(carried.denied), port.denies, **labels, action="drop")


def _export_state(recording: Recording, port: Port) -> None:
    name, telemetry, up = port.device.name, port.device.telemetry, port.up
    labels = {PORT_LABEL[telemetry]: port.name}
    changed = np.abs(np.diff(up, prepend=up[0]))
    if telemetry == "snmp":
        last_change = 5_400 + np.maximum.accumulate(changed * (recording.times + 3e6)) * 100
        gauges = {"ifOperStatus": 2 - up, "ifAdminStatus": 2 - port.enabled, "ifMtu": port.mtu}
        gauges |= {"ifLastChange": last_change, "ifHighSpeed": np.full_like(up, port.speed / 1e6)}
    elif telemetry == "openconfig":
        gauges = {f"{_OC}oper_status": up, f"{_OC}admin_status": port.enabled, f"{_OC}mtu": port.mtu}
        recording.total(name, f"{_OC}counters_carrier_transitions", changed, **labels)
    else:
        gauges = {"node_network_up": up, "node_network_mtu_bytes": port.mtu}
        gauges |= {"node_network_speed_bytes": np.full_like(up, port.speed / 8)}
        gauges |= {"node_network_flags": 4_098 + port.enabled}  # the lowest bit is IFF_UP
        recording.total(name, "node_network_carrier_changes_total", changed, **labels)
    for metric, values in gauges.items():
        recording.gauge(name, metric, values, **labels)


def _export_optics(recording: Recording, port: Port) -> None:
    device = port.device
    lit = port.peer.enabled if port.link else 1
    dbm = np.where(lit, port.rx_power + recording.noise.normal(0, 0.04, device.ticks), -40)
    metric, values = {
        "cisco": ("entSensorValue", np.round(dbm * 10)),
        "juniper": ("jnxDomCurrentRxLaserPower", np.round(dbm * 100)),
        "huawei": ("hwEntityOpticalRxPower", np.round(1e3 * 10 ** (dbm / 10))),  # microwatts
        "openconfig": ("components_component_transceiver_physical_channels_channel_state_input_power_instant", dbm),
        "linux": ("ethtool_module_rx_power_dbm", dbm),
    }[device.vendor if device.telemetry == "snmp" else device.telemetry]
    labels = {PORT_LABEL[device.telemetry]: port.name}
    if metric == "entSensorValue":
        labels["entPhysicalName"] = f"{port.name} Receive Power Sensor"
    recording.gauge(device.name, metric, values.round(2), **labels)


def _log_port(recording: Recording, port: Port) -> None:
    device, carried = port.device, port.carried
    fields = {"port": port.name, "mtu": int(port.mtu[-1])}
    steps = np.diff(port.up, prepend=1)
    for event, happened in (
        ("link_down", (steps < 0) * port.enabled),
        ("link_disabled", (steps < 0) * (1 - port.enabled)),
        ("link_up", steps > 0),
    ):
        for at in recording.moments(happened):
            recording.log(at, device.name, say(event, device), **fields)
    full = (carried.out_bps + _other_traffic(port)) / port.speed > 0.95
    recording.logs(device.name, say("port_full", device), full / 45, **fields)
    recording.logs(device.name, say("denied", device), carried.denied, 0.1, **fields)
    dim = (port.rx_power < RX_POWER_ALARM) / 40
    recording.logs(device.name, say("low_light", device), dim, dbm=f"{port.rx_power[-1]:.1f}", **fields)


def _export_adjacency(recording: Recording, port: Port, protocol: str) -> None:
    assert port.link
    device, peer, adjacent = port.device, port.peer.device.address, port.link.adjacent
    stuck = port.up * (1 - port.link.peers_agree)
    if protocol == "bgp":  # 6 established, 3 active, 1 idle
        metric, label, values = {
            "snmp": ("bgpPeerState", "bgpPeerRemoteAddr", 1 + 5 * adjacent + 2 * stuck),
            "openconfig": ("bgp_neighbors_neighbor_state_session_state", "neighbor_address", adjacent),
            "linux": ("frr_bgp_peer_state", "peer", adjacent),
        }[device.telemetry]
    else:  # 8 full, 5 exchange start, 1 down
        metric, label, values = {
            "snmp": ("ospfNbrState", "ospfNbrIpAddr", 1 + 7 * adjacent + 4 * stuck),
            "openconfig": ("ospfv2_neighbors_neighbor_state_adjacency_state", "neighbor_router_id", adjacent),
            "linux": ("frr_ospf_neighbor_adjacencies", "iface", adjacent),
        }[device.telemetry]
    recording.gauge(device.name, metric, values, **{label: port.name if label == "iface" else peer})
    steps = np.diff(adjacent, prepend=1)
    for event, happened in (("lost", (steps < 0) * (1 - stuck)), ("reset", (steps < 0) * stuck), ("up", steps > 0)):
        for at in recording.moments(happened):
            recording.log(at + 1, device.name, say(f"{protocol}_{event}", device), port=port.name, peer=peer)
    recording.logs(device.name, say(f"{protocol}_stuck", device), stuck / 30, port=port.name, peer=peer)


def _export_forwarding(recording: Recording, device: Device) -> None:
    cpu, routes, discards = {
        "snmp": ("hrProcessorLoad", "inetCidrRouteNumber", "ipSystemStatsInDiscards"),
        "openconfig": (
            "system_cpus_cpu_state_total_instant",
            "network_instances_afts_ipv4_unicast_entries",
            "pipeline_counters_drop_lookup_block_state_no_route",
        ),
        "linux": ("cpu_utilization_percent", "frr_route_total", "node_netstat_Ip_InNoRoutes"),
    }[device.telemetry]
    learnt = sum(port.link.adjacent for port in device.ports if port.link and port.link.protocol == "bgp")
    recording.gauge(device.name, cpu, np.round(recording.rng.uniform(8, 30) * recording.drift(0.1)))
    recording.gauge(device.name, routes, 60 + ROUTES_PER_PEER * learnt + device.null_routed)
    recording.counter(device.name, discards, device.discarded_bps / 6_500 + 0.01)
