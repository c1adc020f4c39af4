"""Lines and series in the shapes that routers and their exporters write."""

import pytest

from ops_rca.knowledge.roles import Roles
from ops_rca.signals.templates import templates_in
from ops_rca_connectors.reading import LogLine

ROLES = Roles()
NETWORK = {"bgp_down", "ospf_down", "ospf_stuck", "daemon_down", "link_down", "admin_down", "denied"}
QUALIFIERS = {"prefix_limit", "bgp_shut", "bgp_refused", "hold_expired"}

# The roles, the first of which places the line; then the line.
FAULTS = """
bgp_down | BGP: [PXVXG-TFNNT] %ADJCHANGE: neighbor 192.0.2.1(edge) in vrf default Down Peer closed the session
bgp_down | %ADJCHANGE: neighbor 192.0.2.1(up-link) in vrf default Down Interface down
bgp_down | BGP: [MJ4D6-VBJKV][EC 33554454] 192.0.2.1 [Error] bgp_read_packet error: Connection reset by peer
bgp_down bgp_shut | BGP: [PXVXG-TFNNT] %ADJCHANGE: neighbor 192.0.2.1(edge) in vrf default Down Admin. shutdown
bgp_down bgp_shut | %NOTIFICATION(Hard Reset): received from neighbor 192.0.2.1 6/2 (Cease/Administrative Shutdown)
bgp_down bgp_shut | %NOTIFICATION: sent to neighbor 192.0.2.1 6/3 (Cease/Peer De-configured) 0 bytes
bgp_down prefix_limit | %NOTIFICATION: sent to neighbor 192.0.2.1 6/1 (Cease/Maximum Number of Prefixes Reached)
prefix_limit | BGP: %MAXPFXEXCEED: No. of IPv4 Unicast prefix received from 192.0.2.1(edge) 21 exceed, limit 20
bgp_down bgp_refused | %NOTIFICATION: sent to neighbor 192.0.2.1 2/2 (OPEN Message Error/Bad Peer AS) 2 bytes fd e9
bgp_down bgp_refused | BGP: 192.0.2.1 bad OPEN, remote AS is 64501, expected 64500
bgp_down bgp_refused | kernel: TCP: MD5 Hash mismatch for (192.0.2.1, 41200)->(192.0.2.2, 179) L3 index 0
bgp_down hold_expired | BGP: [HZN6M-XRM1G] %NOTIFICATION: sent to neighbor 192.0.2.1 4/0 (Hold Timer Expired) 0 bytes
bgp_down hold_expired | %ADJCHANGE: neighbor 192.0.2.1(edge) in vrf default Down BFD down received
ospf_down | OSPF: AdjChg: Nbr 10.0.0.1, NbrIP 192.0.2.1 (default) on eth1:192.0.2.2: Full -> Deleted (KillNbr)
ospf_down hold_expired | AdjChg: Nbr 10.0.0.1 on eth1:192.0.2.2: Full -> Deleted (InactivityTimer)
ospf_down hold_expired | %ADJCHANGE: Adjacency to p1 (eth1) for level-2 changed from Up to Down, holding time expired
ospf_down hold_expired | BFD: state-change: [mhop:no peer:192.0.2.1 vrf:default] up -> down reason:control-expired
ospf_stuck | Packet 10.0.0.1 [Hello:RECV]: HelloInterval mismatch on eth1:192.0.2.2 (expected 10, but received 5).
ospf_stuck | Packet 10.0.0.1 [Hello:RECV]: NetworkMask mismatch on eth1:192.0.2.2 (configured prefix length is 30)
ospf_stuck | interface eth1:192.0.2.2: ospf_read invalid Area ID 0.0.0.1
ospf_stuck | interface eth1:192.0.2.2: auth-type mismatch, local Null, rcvd Cryptographic, Router-ID 10.0.0.1
daemon_down | ZEBRA: [VXKFG-8SJRV][EC 4043309121] Client 'ospf' encountered an error and is shutting down.
daemon_down | ZEBRA: [JPSA8-5KYEA] client 31 disconnected 14 bgp routes removed from the rib
daemon_down | watchfrr[612]: [HD38Q-0HBRT][EC 268435457] bgpd state -> down : read returned EOF
daemon_down | watchfrr[612]: ospfd state -> unresponsive : no response yet to ping sent 90 seconds ago
daemon_down | BGP: Received signal 11 at 1772618400 (si_addr 0x0, PC 0x55d0c1); aborting...
bgp_down bgp_refused | %BGP-3-NOTIFICATION: sent to neighbor 192.0.2.1 passive 2/2 (peer in wrong AS) 2 bytes FDE9
bgp_down bgp_refused | %TCP-6-BADAUTH: No MD5 digest from 192.0.2.1(179) to 192.0.2.2(31002)
bgp_down hold_expired | %BGP-3-NOTIFICATION: sent to neighbor 192.0.2.1 4/0 (hold time expired) 0 bytes
bgp_down bgp_shut | %BGP-5-NBR_RESET: Neighbor 192.0.2.1 reset (Admin. shutdown)
prefix_limit | %BGP-3-MAXPFXEXCEED: No. of prefix received from 192.0.2.1 (afi 0): 11 exceed limit 10
ospf_down hold_expired | %OSPF-5-ADJCHG: Process 1, Nbr 10.0.0.1 on Gi0/1 from FULL to DOWN, Dead timer expired
ospf_stuck ospf_down | %OSPF-5-ADJCHG: Process 1, Nbr 10.0.0.1 on Gi0/1 from EXSTART to DOWN, Too many retransmissions
ospf_down hold_expired | %CLNS-5-ADJCHANGE: ISIS: Adjacency to p1 (Gi0/1) Down, hold time expired
bgp_down bgp_shut | bgp[1090]: %ROUTING-BGP-5-ADJCHANGE : neighbor 192.0.2.1 Down - Admin. shutdown (VRF: default)
bgp_down prefix_limit | %ROUTING-BGP-5-ADJCHANGE : neighbor 192.0.2.1 Down - Peer exceeding maximum prefix limit
link_down | ifmgr[301]: %PKT_INFRA-LINK-3-UPDOWN : Interface HundredGigE0/0/0/1, changed state to Down
daemon_down | sysmgr[78]: %OS-SYSMGR-3-ERROR : bgp(1) (jid 1050) exited, will be respawned with a delay
daemon_down | %SYSMGR-2-SERVICE_CRASHED: Service "ospf" (PID 7021) hasn't caught signal 11 (core will be saved).
bgp_down hold_expired | RPD_BGP_NEIGHBOR_STATE_CHANGED: BGP peer 192.0.2.1 from Established to Idle (event HoldTime)
bgp_down bgp_refused | NOTIFICATION sent to 192.0.2.1 (External AS 64500): code 2 (Open Message Error) subcode 2
bgp_down bgp_refused | /kernel: tcp_auth_ok: Packet from 192.0.2.1:179 missing MD5 digest
bgp_down prefix_limit | BGP_CEASE_PREFIX_LIMIT_EXCEEDED: 192.0.2.1 (External AS 64500): Shutting down peer
ospf_down hold_expired | RPD_OSPF_NBRDOWN: OSPF neighbor 192.0.2.1 changed from Full to Down due to InActiveTimer
ospf_down | rpd[1500]: RPD_ISIS_ADJDOWN: IS-IS lost L2 adjacency to p1 on ae0.0, reason: Interface Down
daemon_down | init: routing (PID 1500) terminated by signal number 11. Core dumped!
bgp_down hold_expired | %%01BGP/3/STATE_CHG_UPDOWN(l):changed from ESTABLISHED to IDLE. (Reason=Hold Timer Expired)
ospf_down hold_expired | %%01OSPF/3/NBR_DOWN_REASON(l)[1]:(NeighborDownImmediate reason=Neighbor Down Due to Inactivity)
ospf_down hold_expired | %%01BFD/4/STACHG_TODWN(l):BFD session changed to Down. (Diagnostic=DetectDown)
link_down | %%01IFNET/4/IF_STATE(l)[0]:Interface GigabitEthernet0/0/2 has turned into DOWN state.
"""
UP = """
BGP: [N9HHH-F8H1M] %ADJCHANGE: neighbor 192.0.2.1(edge) in vrf default Up
OSPF: [Y05P2-YJVXY] AdjChg: Nbr 10.0.0.1, NbrIP 192.0.2.1 (default) on eth1:192.0.2.2: Exchange -> Full (ExchangeDone)
%ADJCHANGE: Adjacency to p1 (eth1) for level-2 changed from Initializing to Up, unspecified
BFD: state-change: [mhop:no peer:192.0.2.1 vrf:default] down -> up
watchfrr[612]: [QDG3Y-BY5TN] bgpd state -> up : connect succeeded
%BGP-5-ADJCHANGE: neighbor 192.0.2.1 vpn vrf blue Up
%OSPF-5-ADJCHG: Process 1, Nbr 10.0.0.1 on Gi0/1 from LOADING to FULL, Loading Done
bgp[1046]: %ROUTING-BGP-5-ADJCHANGE : neighbor 192.0.2.1 Up (VRF: default) (AS: 64500)
RPD_BGP_NEIGHBOR_STATE_CHANGED: BGP peer 192.0.2.1 (External AS 64500) changed state from OpenConfirm to Established
%%01BGP/3/STATE_CHG_UPDOWN(l):The status of the peer 192.0.2.1 changed from OPENCONFIRM to ESTABLISHED.
%%01OSPF/4/NBR_CHANGE_E(l):(NeighborEvent=LoadingDone, NeighborPreviousState=Loading, NeighborCurrentState=Full)
"""
ROUTINE = """
BGP: [HZN6M-XRM1G] %NOTIFICATION: sent to neighbor 192.0.2.1 6/7 (Cease/Connection Collision Resolution) 0 bytes
BGP: [HTQD2-0R1WR][EC 33554451] bgp_process_packet: BGP OPEN receipt failed for peer: 192.0.2.1
BGP: [M59KS-A3ZXZ] bgp_update_receive: rcvd End-of-RIB for IPv4 Unicast from 192.0.2.1 in vrf default
BGP: [MCWSV-FHNYK] %MAXPFX: No. of IPv4 Unicast prefix received from 192.0.2.1(edge) reaches 16, max 20
OSPF: AdjChg: Nbr 10.0.0.1, NbrIP 192.0.2.1 (default) on eth1:192.0.2.2: Down -> Init (HelloReceived)
OSPF: AdjChg: Nbr 10.0.0.1, NbrIP 192.0.2.1 (default) on eth1:192.0.2.2: Init -> ExStart (2-WayReceived)
OSPF: AdjChg: Nbr 10.0.0.1, NbrIP 192.0.2.1 (default) on eth1:192.0.2.2: ExStart -> Exchange (NegotiationDone)
OSPF: default:Packet[DD]: Neighbor 10.0.0.1 state is ExStart, seq_num:0x1, local:0x2
OSPF: [X7SPE-Y4BTR][EC 134217741] Link State Update: Unknown Neighbor 10.0.0.1 on int: eth1:192.0.2.2
ZEBRA: [VXKFG-8SJRV][EC 4043309121] Client 'vnc' encountered an error and is shutting down.
ZEBRA: [JPSA8-5KYEA] client 38 disconnected 0 vnc routes removed from the rib
watchfrr[612]: [ZCJ3S-SPH5S] zebra state -> down : initial connection attempt failed
%BGP-4-MAXPFX: No. of prefix received from 192.0.2.1 (afi 0) reaches 8, max 10
BGP_PREFIX_THRESH_EXCEEDED: 192.0.2.1 (External AS 64500): Configured maximum prefix-limit threshold(160) exceeded
RPD_OSPF_NBRUP: OSPF neighbor 192.0.2.1 (realm ospf-v2 ae0.0 area 0.0.0.0) state changed from Init to ExStart
%%01OSPF/4/NBR_CHANGE_E(l):(NeighborEvent=AdjOk?, NeighborPreviousState=2Way, NeighborCurrentState=ExStart)
"""
HARMLESS = """
BGP: [T83RR-8SM5G] bgpd 8.4.4 starting: vty@0, bgp@<all>:179
OSPF: [MBAWE-XHKA3] EXT (ospf_ext_init): Register Extended Link Opaque LSA
ZEBRA: [VTVCM-Y2NW3] Configuration Read in Took: 00:00:00
%LINEPROTO-5-UPDOWN: Line protocol on Interface Gi0/1, changed state to up
%SYS-5-CONFIG_I: Configured from console by netops on vty0 (192.0.2.9)
%OS-SYSMGR-4-PROC_RESTART_NAME : User netops requested a restart of process isis
Notification sent to 14 users
lease hold timer expired for job 7
"""


def tags(message: str, level: str | None = None) -> tuple[str, ...]:
    (template,) = templates_in([LogLine(timestamp=0, entity="r1", level=level, message=message)], ROLES)
    return template.tags


def rows(table: str) -> list[str]:
    return table.strip().splitlines()


@pytest.mark.parametrize("row", rows(FAULTS))
def test_a_fault_gets_its_role_and_its_reason(row):
    wanted, message = row.split(" | ")
    found = tags(message)
    assert found[0] == wanted.split()[0]
    assert set(found) & (NETWORK | QUALIFIERS) == set(wanted.split())


@pytest.mark.parametrize(
    ("role", "message"), [("session_up", row) for row in rows(UP)] + [("routine", row) for row in rows(ROUTINE)]
)
def test_coming_up_is_no_fault_at_any_level(role, message):
    assert tags(message, "ERROR") == tags(message) == (role,)


@pytest.mark.parametrize("message", rows(HARMLESS))
def test_other_harmless_lines_get_no_fault(message):
    assert all(ROLES[tag].up == "other" for tag in tags(message, "INFO"))


@pytest.mark.parametrize(
    ("role", "message"),
    [
        ("unreachable", "[smf] WARNING: No Heartbeat from UPF [192.0.2.7]:8805 (../src/smf/pfcp-sm.c:340)"),
        ("unreachable", "[sbi] WARNING: [1f5f8108] Retry registration with NRF (../lib/sbi/nf-sm.c:182)"),
        ("unreachable", "[smf] ERROR: No UPFs are PFCP associated that are suited to RR (../src/smf/context.c:1100)"),
        ("server_errors", "[amf] WARNING: [suci-0-001-01-0-0-01] Registration reject [7] (../src/amf/nas-path.c:219)"),
        ("rejected", "[gmm] WARNING: [suci-0-001-01-0-0-0-01] Cannot find SUCI [404] (../src/amf/gmm-sm.c:527)"),
        ("call_errors", "[gmm] ERROR: [suci-0-001-01-0-0-0-01] HTTP response error [500] (../src/amf/gmm-sm.c:1675)"),
        ("crashes", "[amf] FATAL: amf_ue_add: Assertion `amf_ue' failed. (../src/amf/context.c:1100)"),
        ("signalling", "[gmm] INFO: Registration request (../src/amf/gmm-sm.c:1165)"),
        ("session_up", "[smf] INFO: PFCP associated [192.0.2.7]:8805 (../src/smf/pfcp-sm.c:188)"),
        ("routine", "[app] WARNING: Try to discover [AUSF] (../lib/sbi/path.c:109)"),
        ("routine", "[gmm] WARNING: Authentication failure(Synch failure) (../src/amf/gmm-sm.c:1500)"),
        ("pod_fault", 'Failed: Error: secret "db" not found'),
        ("pod_fault", 'Failed: Failed to pull image "registry.example/api:9": dial tcp 192.0.2.1:443: i/o timeout'),
        ("pod_fault", "FailedScheduling: 0/3 nodes are available: 3 Insufficient cpu."),
        ("pod_fault", 'FailedCreate: Error creating: pods "api-1" is forbidden: exceeded quota: team'),
        ("probe_failed", "Unhealthy: Readiness probe failed: dial tcp 192.0.2.1:80: connect: connection refused"),
        ("crashes", "BackOff: Back-off restarting failed container api in pod api-1"),
    ],
)
def test_a_5g_core_and_kubernetes_events(role, message):
    assert tags(message, "WARNING")[0] == role


def test_an_adjacency_that_is_lost_is_not_counted_with_one_that_forms():
    lead = "OSPF: AdjChg: Nbr 10.0.0.1, NbrIP 192.0.2.1 (default) on eth1:192.0.2.2: "
    changes = ["Full -> Deleted (KillNbr)", "Full -> Init (1-WayReceived)", "Loading -> Full (LoadingDone)"]
    lines = [LogLine(timestamp=0, entity="r1", level=None, message=lead + change) for change in changes]
    lost = [one.pattern.words for one in templates_in(lines, ROLES) if "ospf_down" in one.tags]
    assert all("Deleted" in words or "Init" in words for words in lost)


@pytest.mark.parametrize(
    ("role", "metrics"),
    [
        ("ttl_expired", "icmpOutTimeExcds ipInHdrErrors ipSystemStatsInHdrErrors node_netstat_Icmp_OutTimeExcds"),
        ("no_route", "ipOutNoRoutes ipSystemStatsInNoRoutes ipIfStatsInNoRoutes"),
        ("too_big", "ipFragFails ipSystemStatsOutFragFails ipIfStatsOutFragFails"),
        ("packets", "ifHCInUcastPkts ifOutUcastPkts ifcounters_in_unicast_pkts interface_out_unicast_pkts"),
        ("packets", "gnmic_sub1_interfaces_interface_state_counters_in_unicast_pkts"),
        ("packets", "/interfaces/interface/state/counters/out-unicast-pkts interface_statistics_in_unicast_packets"),
        ("mishaps", "icmpInTimeExcds icmpOutDestUnreachs ipSystemStatsInAddrErrors tcpOutRsts"),
        ("retransmits", "tcpRetransSegs tcpAttemptFails"),
        ("routes", "frr_route_total frr_bgp_peer_prefixes_received_count_total inetCidrRouteNumber"),
        ("bgp_state", "bgpPeerState frr_bgp_peer_state jnxBgpM2PeerState"),
        ("ospf_state", "ospfNbrState ospfv3NbrState frr_ospf_neighbor_adjacencies"),
        ("link_state", "ifOperStatus interface_oper_status openconfig_interfaces_interface_state_oper_status"),
        ("mtu", "ifMtu interface_mtu interfaces_interface_state_mtu"),
        ("condition", "bgpPeerAdminStatus ospfIfState"),
        ("ignored", "bgpPeerConnectRetryInterval tcpMaxConn ipReasmTimeout ipSystemStatsRefreshRate"),
    ],
)
def test_series_are_known_and_not_guessed(role, metrics):
    for metric in metrics.split():
        meaning = ROLES.rule_for(metric, {})
        assert (meaning.role, meaning.source != "guess") == (role, True), metric
