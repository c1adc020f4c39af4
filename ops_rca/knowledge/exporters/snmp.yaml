# snmp_exporter: IF-MIB, EtherLike-MIB, BGP4-MIB, OSPF-MIB, HOST-RESOURCES-MIB and Cisco's.
metrics:
  ifOperStatus: {role: link_state, read: is_one}
  ifAdminStatus: {role: admin_state, read: is_one}
  ifMtu: mtu
  if{,High}Speed: link_speed
  if{,HC}{In,Out}Octets: {role: link_traffic, type: counter, limit: [ifHighSpeed, ifSpeed]}
  if{,HC}{In,Out}{Ucast,Multicast,Broadcast}Pkts: {role: bytes, type: counter}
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
  bgpPeerFsmEstablishedTime: ignored
  ospfNbrState: {role: ospf_state, read: is_eight}
  "{hrProcessorLoad,cpmCPUTotal1minRev,cpmCPUTotal5minRev,cpmCPUTotal5secRev}": {role: cpu, unit: "%"}
  hrStorageUsed: occupancy
  hrStorageSize: capacity
  ciscoMemoryPoolUsed: {role: memory, unit: B}
  ciscoMemoryPoolFree: {role: memory_free, unit: B}
  sysUpTime: ignored
  snmp_{scrape,collection,packet,packets,request}_*: ignored
