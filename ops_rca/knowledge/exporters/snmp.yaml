# snmp_exporter: IF-MIB, IP-MIB, TCP-MIB, UDP-MIB, EtherLike-MIB, BGP4-MIB, OSPF-MIB, HOST-RESOURCES-MIB and Cisco's.
metrics:
  ifOperStatus: {role: link_state, read: is_one}
  ifAdminStatus: {role: admin_state, read: is_one}
  ifMtu: mtu
  if{,High}Speed: link_speed
  if{,HC}{In,Out}Octets: {role: link_traffic, type: counter, limit: [ifHighSpeed, ifSpeed]}
  if{,HC}{In,Out}UcastPkts: {role: packets, type: counter}
  if{,HC}{In,Out}{NUcast,Multicast,Broadcast}Pkts: {role: bytes, type: counter}
  if{In,Out}Discards: {role: drops, type: counter}
  ifInErrors: {role: link_errors, type: counter}
  ifOutErrors: {role: errors, type: counter}
  ifInUnknownProtos: {role: mishaps, type: counter}
  if{Index,Type,Name,Descr,Alias,PhysAddress,LastChange,ConnectorPresent,PromiscuousMode}: ignored
  if{CounterDiscontinuityTime,LinkUpDownTrapEnable,Number}: ignored
  ifOutQLen: pending
  dot3Stats{FCS,Alignment,Symbol}Errors: {role: link_errors, type: counter}
  dot3StatsFrameTooLongs: {role: too_big, type: counter}
  "{bgpPeerState,cbgpPeerState,cbgpPeer2State}": {role: bgp_state, read: is_six}
  cbgpPeer{,2}AcceptedPrefixes: routes
  bgpPeerAdminStatus: condition  # 1 is stop and 2 start, unlike a port's
  bgpPeerFsmEstablishedTransitions: {role: mishaps, type: counter}  # counts a session's coming up
  bgpPeer{In,Out}{Updates,TotalMessages}: {role: activity, type: counter}
  bgpPeer{FsmEstablishedTime,InUpdateElapsedTime,ConnectRetryInterval,NegotiatedVersion,LastError}: ignored
  bgpPeer{HoldTime,KeepAlive}{,Configured}: ignored
  bgpPeer{LocalAddr,LocalPort,RemoteAddr,RemotePort,RemoteAs,Identifier}: ignored
  bgpPeerMin{ASOrigination,RouteAdvertisement}Interval: ignored
  hwBgpPeerPrefix{Rcv,Active}Counter: {role: routes, type: gauge}
  jnxBgpM2PrefixInPrefixes{,Accepted}: {role: routes, type: gauge}
  jnxBgpM2PeerState: {role: bgp_state, read: is_six}
  ospf{,v3,Virt}NbrState: {role: ospf_state, read: is_eight}
  ospf{Nbr,If}Events: {role: mishaps, type: counter}
  ospf{SpfRuns,OriginateNewLsas,RxNewLsas}: {role: activity, type: counter}
  ospfNbrLsRetransQLen: pending
  ospfIf{State,AdminStat}: condition
  ospfIf{HelloInterval,RtrDeadInterval,RetransInterval,TransitDelay,PollInterval,RtrPriority,Type,AuthType}: ignored
  ospfNbr{Priority,Options,HelloSuppressed,RtrId,IpAddr}: ignored
  "{ipCidrRouteNumber,inetCidrRouteNumber}": {role: routes, type: gauge}
  # A packet whose TTL runs out is a header error (RFC 4293), and nearly the only kind that a router sees.
  ip{,SystemStats,IfStats}InHdrErrors: {role: ttl_expired, type: counter}
  icmpOutTimeExcds: {role: ttl_expired, type: counter}
  ip{,SystemStats,IfStats}{In,Out}NoRoutes: {role: no_route, type: counter}
  ip{,SystemStatsOut,IfStatsOut}FragFails: {role: too_big, type: counter}
  ip{,SystemStats,IfStats}{In,Out}Discards: {role: drops, type: counter}
  ip{,SystemStats,IfStats}{InAddrErrors,InUnknownProtos,InTruncatedPkts,ReasmFails}: {role: mishaps, type: counter}
  ip{,SystemStats,SystemStatsHC,IfStats,IfStatsHC}{,In,Out}ForwDatagrams: {role: bytes, type: counter}
  ip{,SystemStats,SystemStatsHC,IfStats,IfStatsHC}{InReceives,InDelivers,OutRequests}: {role: activity, type: counter}
  ip{Forwarding,DefaultTTL,ReasmTimeout,ReasmReqds,ReasmOKs,FragOKs,FragCreates}: ignored
  ip_{system,if}_stats_*: ignored
  # What a device is told by ICMP happened elsewhere, and it sends "unreachable" for any closed port.
  icmp{In,Out}{DestUnreachs,Errors,ParmProbs,Redirects,SrcQuenchs}: {role: mishaps, type: counter}
  icmpInTimeExcds: {role: mishaps, type: counter}
  icmpStats{In,Out}Errors: {role: mishaps, type: counter}
  icmp{,Stats}{In,Out}Msgs: {role: activity, type: counter}
  icmp{In,Out}{Echos,EchoReps,Timestamps,TimestampReps,AddrMasks,AddrMaskReps}: ignored
  icmpMsgStatsOutPkts:
    - {labels: 'icmpmsgstatstype=11(,|$)', role: ttl_expired, type: counter}
    - {role: activity, type: counter}
  icmpMsgStatsInPkts: {role: activity, type: counter}
  tcpRetransSegs: {role: retransmits, type: counter}
  tcpAttemptFails: {role: retransmits, type: counter, family: errors}
  tcp{InErrs,OutRsts,EstabResets}: {role: mishaps, type: counter}
  tcp{ActiveOpens,PassiveOpens,InSegs,OutSegs,HCInSegs,HCOutSegs}: {role: activity, type: counter}
  tcpCurrEstab: occupancy
  tcp{RtoAlgorithm,RtoMin,RtoMax,MaxConn}: ignored
  udp{InErrors,NoPorts}: {role: mishaps, type: counter}
  udp{,HC}{In,Out}Datagrams: {role: activity, type: counter}
  "{hrProcessorLoad,cpmCPUTotal1minRev,cpmCPUTotal5minRev,cpmCPUTotal5secRev}": {role: cpu, unit: "%"}
  hrStorageUsed: occupancy
  hrStorageSize: capacity
  ciscoMemoryPoolUsed: {role: memory, unit: B}
  ciscoMemoryPoolFree: {role: memory_free, unit: B}
  sysUpTime: ignored
  snmp_{scrape,collection,packet,packets,request}_*: ignored
