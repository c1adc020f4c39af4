# event: {vendor: "LEVEL format string"}. The `diff_` entries are configuration diffs, and have no level.
routine:
  cisco: "NOTICE %SEC_LOGIN-5-LOGIN_SUCCESS: Login Success [user: poller] [Source: {ip}] [localport: 22]"
  juniper: "INFO mgd[{pid}]: UI_LOGIN_EVENT: User 'poller' login, class 'j-read-only' [{pid}]"
  huawei: "NOTICE %%01SSH/5/SSH_USER_LOGIN(s):The SSH user succeeded in logging in. (UserName=poller, UserAddress={ip})"
  frr: "INFO sshd[{pid}]: Accepted publickey for poller from {ip} port {pid} ssh2"
configured:
  cisco: "NOTICE %PARSER-5-CFGLOG_LOGGEDCMD: User:netops  logged command:{command}"
  juniper: "INFO mgd[{pid}]: UI_CMDLINE_READ_LINE: User 'netops', command '{command}'"
  huawei: "NOTICE %%01CLI/5/CMDRECORD(s):Recorded command information. (Task=VTY0, User=netops, Command=\"{command}\".)"
  frr: "INFO netd[{pid}]: netops committed: {command}"
link_down:
  cisco: "ERROR %LINK-3-UPDOWN: Interface {port}, changed state to down"
  juniper: "WARNING mib2d[{pid}]: SNMP_TRAP_LINK_DOWN: ifIndex 5{small}2, ifAdminStatus up(1), ifOperStatus down(2), ifName {port}"
  huawei: "CRITICAL %%01IFNET/2/linkDown_active(l):The interface status changes. (ifName={port}, AdminStatus=UP, OperStatus=DOWN, Reason=Interface physical link is down)"
  frr: "WARNING kernel: {port}: Link is Down"
link_disabled:
  cisco: "NOTICE %LINK-5-CHANGED: Interface {port}, changed state to administratively down"
  juniper: "WARNING mib2d[{pid}]: SNMP_TRAP_LINK_DOWN: ifIndex 5{small}2, ifAdminStatus down(2), ifOperStatus down(2), ifName {port}"
  huawei: "CRITICAL %%01IFNET/2/linkDown_active(l):The interface status changes. (ifName={port}, AdminStatus=DOWN, OperStatus=DOWN, Reason=The interface is shut down)"
  frr: "INFO switchd[{pid}]: {port}: admin state changed to down"
link_up:
  cisco: "ERROR %LINK-3-UPDOWN: Interface {port}, changed state to up"
  juniper: "INFO mib2d[{pid}]: SNMP_TRAP_LINK_UP: ifIndex 5{small}2, ifAdminStatus up(1), ifOperStatus up(1), ifName {port}"
  huawei: "CRITICAL %%01IFNET/2/linkDown_clear(l):The interface status changes. (ifName={port}, AdminStatus=UP, OperStatus=UP, Reason=Interface physical link is up)"
  frr: "INFO kernel: {port}: Link is Up - Full duplex"
port_full:
  cisco: "NOTICE %RMON-5-RISINGTRAP: Rising trap is generated because the value of output utilization on {port} exceeded the rising-threshold value 95"
  juniper: "WARNING snmpd[{pid}]: SNMPD_RMON_EVENTLOG: Event 1 triggered by Alarm 1, rising threshold (95) crossed, (variable: output utilization {port})"
  huawei: "WARNING %%01IFNET/4/hwIfMonitorOutputRateRising(l):The output rate change ratio exceeded the threshold. (IfName={port}, BandWidthUsage=99, TrapThreshold=95)"
  frr: "WARNING asic-monitor[{pid}]: {port} egress buffer congestion, {pid} packets dropped"
denied:
  cisco: "INFO %SEC-6-IPACCESSLOGP: list EDGE-IN denied udp {ip}(2152) ({port}) -> 203.0.113.9(2152), {n} packets"
  juniper: "INFO PFE_FW_SYSLOG_IP: FW: {port}.0 D udp {ip} 203.0.113.9 2152 2152 ({n} packets)"
  huawei: "WARNING %%01ACLE/4/ACLLOG(l):Acl 3001 deny {port} udp {ip}(2152) -> 203.0.113.9(2152) ({n} packets)."
  frr: "WARNING kernel: nft drop IN={port} SRC={ip} DST=203.0.113.9 LEN=1540 PROTO=UDP SPT=2152 DPT=2152"
low_light:
  cisco: "ERROR %SFF8472-3-THRESHOLD_VIOLATION: {port}: Rx power low alarm; Operating value: {dbm} dBm, Threshold value: -20.0 dBm."
  juniper: "WARNING fpc0 {port}: SFP receive power low alarm set"
  huawei: "WARNING %%01SRM/4/OPTPWRABNORMAL(l):Optical module power is abnormal. (EntityPhysicalName={port}, ReasonDescription=Rx power is too low, {dbm} dBm)"
  frr: "WARNING switchd[{pid}]: {port}: module rx power low alarm ({dbm} dBm)"
ospf_lost:
  cisco: "NOTICE %OSPF-5-ADJCHG: Process 1, Nbr {peer} on {port} from FULL to DOWN, Neighbor Down: Interface down or detached"
  juniper: "NOTICE rpd[{pid}]: RPD_OSPF_NBRDOWN: OSPF neighbor {peer} (realm ospf-v2 {port}.0 area 0.0.0.0) state changed from Full to Down due to KillNbr (event reason: interface went down)"
  huawei: "ERROR %%01OSPF/3/NBR_CHG_DOWN(l):Neighbor event: neighbor state changed to Down. (NeighborAddress={peer}, Interface={port}, NeighborEvent=KillNbr, NeighborPreviousState=Full)"
  frr: "NOTICE ospfd[{pid}]: AdjChg: Nbr {peer} on {port}: Full -> Deleted (KillNbr)"
ospf_reset:
  cisco: "NOTICE %OSPF-5-ADJCHG: Process 1, Nbr {peer} on {port} from FULL to EXSTART, SeqNumberMismatch"
  juniper: "NOTICE rpd[{pid}]: RPD_OSPF_NBRDOWN: OSPF neighbor {peer} (realm ospf-v2 {port}.0 area 0.0.0.0) state changed from Full to ExStart due to SeqMismatch"
  huawei: "WARNING %%01OSPF/4/NBR_CHANGE_E(l):Neighbor changes event: neighbor status changed. (NeighborAddress={peer}, Interface={port}, NeighborEvent=SeqNumberMismatch, NeighborPreviousState=Full, NeighborCurrentState=ExStart)"
  frr: "NOTICE ospfd[{pid}]: AdjChg: Nbr {peer} on {port}: Full -> ExStart (SeqNumberMismatch)"
ospf_stuck:
  cisco: "NOTICE %OSPF-5-ADJCHG: Process 1, Nbr {peer} on {port} from EXSTART to DOWN, Neighbor Down: Too many retransmissions"
  juniper: "NOTICE rpd[{pid}]: RPD_OSPF_NBRUP: OSPF neighbor {peer} (realm ospf-v2 {port}.0 area 0.0.0.0) state changed from Init to ExStart due to 2WayRcvd"
  huawei: "WARNING %%01OSPF/4/NBR_CHANGE_E(l):Neighbor changes event: neighbor status changed. (NeighborAddress={peer}, Interface={port}, NeighborEvent=2WayReceived, NeighborPreviousState=Init, NeighborCurrentState=ExStart)"
  frr: "WARNING ospfd[{pid}]: Packet[DD]: Neighbor {peer} on {port} Negotiation fails, state ExStart"
ospf_up:
  cisco: "NOTICE %OSPF-5-ADJCHG: Process 1, Nbr {peer} on {port} from LOADING to FULL, Loading Done"
  juniper: "NOTICE rpd[{pid}]: RPD_OSPF_NBRUP: OSPF neighbor {peer} (realm ospf-v2 {port}.0 area 0.0.0.0) state changed from Loading to Full due to LoadDone"
  huawei: "WARNING %%01OSPF/4/NBR_CHANGE_E(l):Neighbor changes event: neighbor status changed. (NeighborAddress={peer}, Interface={port}, NeighborEvent=LoadingDone, NeighborCurrentState=Full)"
  frr: "NOTICE ospfd[{pid}]: AdjChg: Nbr {peer} on {port}: Loading -> Full (LoadingDone)"
bgp_lost:
  cisco: "NOTICE %BGP-5-ADJCHANGE: neighbor {peer} Down Interface flap"
  juniper: "WARNING rpd[{pid}]: RPD_BGP_NEIGHBOR_STATE_CHANGED: BGP peer {peer} (External AS 64512) changed state from Established to Idle (event Stop)"
  huawei: "ERROR %%01BGP/3/STATE_CHG_UPDOWN(l):The status of the peer {peer} changed from ESTABLISHED to IDLE. (StateChangeReason=Direct Connect-interface Down)"
  frr: "NOTICE bgpd[{pid}]: %ADJCHANGE: neighbor {peer} in vrf default Down Interface down"
bgp_reset:
  cisco: "NOTICE %BGP-5-ADJCHANGE: neighbor {peer} Down BGP Notification sent, hold time expired"
  juniper: "WARNING rpd[{pid}]: RPD_BGP_NEIGHBOR_STATE_CHANGED: BGP peer {peer} (External AS 64512) changed state from Established to Idle (event HoldTime)"
  huawei: "ERROR %%01BGP/3/STATE_CHG_UPDOWN(l):The status of the peer {peer} changed from ESTABLISHED to IDLE. (StateChangeReason=Hold Timer Expired)"
  frr: "NOTICE bgpd[{pid}]: %ADJCHANGE: neighbor {peer} in vrf default Down BGP Notification send (Hold Timer Expired)"
bgp_stuck:
  cisco: "INFO %TCP-6-BADAUTH: Invalid MD5 digest from {peer}({pid}) to 192.0.2.1(179)"
  juniper: "WARNING kernel: tcp_auth_ok: Packet from {peer}:179 wrong MD5 digest"
  huawei: "WARNING %%01SOCKET/4/TCP_AUTH_FAILED(s):TCP authentication failed. (AuthenticationType=MD5, ForeignAddress={peer}, ForeignPort=179, Protocol=BGP)"
  frr: "WARNING kernel: TCP: MD5 Hash failed for ({peer}, {pid})->(192.0.2.1, 179)"
bgp_up:
  cisco: "NOTICE %BGP-5-ADJCHANGE: neighbor {peer} Up"
  juniper: "WARNING rpd[{pid}]: RPD_BGP_NEIGHBOR_STATE_CHANGED: BGP peer {peer} (External AS 64512) changed state from OpenConfirm to Established (event RecvKeepAlive)"
  huawei: "ERROR %%01BGP/3/STATE_CHG_UPDOWN(l):The status of the peer {peer} changed from OPENCONFIRM to ESTABLISHED. (StateChangeReason=Up)"
  frr: "NOTICE bgpd[{pid}]: %ADJCHANGE: neighbor {peer} in vrf default Up"
diff_description:
  cisco: " interface {port}\n- description uplink\n+ description uplink ring 2"
  juniper: "-set interfaces {port} description uplink\n+set interfaces {port} description uplink-ring-2"
  huawei: " interface {port}\n- description uplink\n+ description uplink ring 2"
  frr: " iface {port}\n-  alias uplink\n+  alias uplink ring 2"
diff_mtu:
  cisco: " interface {port}\n- mtu 9000\n+ mtu {mtu}"
  juniper: "-set interfaces {port} mtu 9000\n+set interfaces {port} mtu {mtu}"
  huawei: " interface {port}\n- mtu 9000\n+ mtu {mtu}"
  frr: " iface {port}\n-  mtu 9000\n+  mtu {mtu}"
diff_shutdown:
  cisco: " interface {port}\n+ shutdown"
  juniper: "+set interfaces {port} disable"
  huawei: " interface {port}\n- undo shutdown\n+ shutdown"
  frr: " iface {port}\n+  link-down yes"
diff_vlan:
  cisco: " interface {port}\n- encapsulation dot1Q 100\n+ encapsulation dot1Q {vlan}"
  juniper: "-set interfaces {port} unit 0 vlan-id 100\n+set interfaces {port} unit 0 vlan-id {vlan}"
  huawei: " interface {port}\n- vlan-type dot1q 100\n+ vlan-type dot1q {vlan}"
  frr: " iface {port}\n-  bridge-access 100\n+  bridge-access {vlan}"
diff_acl:
  cisco: " interface {port}\n+ ip access-group EDGE-IN in\n ip access-list extended EDGE-IN\n+ 15 deny udp any any range 1024 4096 log"
  juniper: "+set interfaces {port} unit 0 family inet filter input EDGE-IN\n+set firewall filter EDGE-IN term high-udp from port 1024-4096 then discard"
  huawei: " interface {port}\n+ traffic-filter inbound acl 3001\n acl number 3001\n+ rule 15 deny udp destination-port range 1024 4096 logging"
  frr: " chain forward\n+  iifname {port} udp dport 1024-4096 counter log drop"
diff_null_route:
  cisco: "+ip route 203.0.113.0 255.255.255.0 Null0"
  juniper: "+set routing-options static route 203.0.113.0/24 discard"
  huawei: "+ip route-static 203.0.113.0 255.255.255.0 NULL0"
  frr: "+ip route 203.0.113.0/24 blackhole"
diff_bgp_key:
  cisco: " router bgp 64513\n- neighbor {peer} password 7 <old>\n+ neighbor {peer} password 7 <new>"
  juniper: "-set protocols bgp group core neighbor {peer} authentication-key <old>\n+set protocols bgp group core neighbor {peer} authentication-key <new>"
  huawei: " bgp 64513\n- peer {peer} password cipher <old>\n+ peer {peer} password cipher <new>"
  frr: " router bgp 64513\n- neighbor {peer} password <old>\n+ neighbor {peer} password <new>"
diff_ospf_filter:
  cisco: " ip access-list extended COPP-ROUTING\n- permit ospf host {peer} any\n+ permit ospf host {peer} host 224.0.0.5"
  juniper: "+set firewall filter PROTECT-RE term ospf from source-address {peer} destination-address 224.0.0.5"
  huawei: " acl name cpu-defend-routing\n- rule 5 permit ospf source {peer} 0\n+ rule 5 permit ospf source {peer} 0 destination 224.0.0.5 0"
  frr: " chain input\n-  iifname {port} ip protocol ospf accept\n+  iifname {port} ip protocol ospf ip daddr 224.0.0.5 accept"
session_timeout:
  core: "ERROR [GTPU] ue={pid} teid={id}: user-plane transfer timed out after {small}{n} ms"
registration_failed:
  core: "WARNING [NGAP] ue={pid}: registration through {amf} failed, T3510 expired"
registered:
  core: "INFO [gmm] [imsi-0010100{id}] Registration complete"
overloaded:
  core: "WARNING [gmm] [suci-0-001-01-{id}] Registration reject [22] (congestion), overload control active"
no_udm:
  core: "ERROR [sbi] Failed to connect to {udm} port 7777: Connection refused"
subscriber_read:
  core: "INFO [udm] [imsi-0010100{id}] GET /nudm-sdm/v2/am-data 200"
terminating:
  core: "INFO [app] SIGTERM received, Open5GS daemon terminating..."
unit_stopped:
  core: "INFO systemd[1]: Stopped open5gs-{function}d.service."
unit_started:
  core: "INFO systemd[1]: Started open5gs-{function}d.service."
