# frr_exporter. Several of its gauges end in _total.
metrics:
  frr_{,collector_,status_}up: up
  frr_bgp_peer_state: {role: bgp_state, read: is_one}
  frr_bgp_peer_types_up: bgp_state
  frr_bgp_{peer_prefixes_received,peer_prefixes_accepted,rib}_count: {role: routes, type: gauge}
  frr_bgp_peer_prefixes_advertised_count: {role: condition, type: gauge}
  frr_bgp_peer_message_{received,sent}: activity
  frr_bgp_{rib,peers}_memory_bytes: occupancy
  frr_route_{total,total_fib,rib_count,fib_count}: {role: routes, type: gauge}
  frr_ospf_neighbor{s,_adjacencies}: {role: ospf_state, type: gauge}
  frr_bgp_{peers,peer_groups}_count: {role: condition, type: gauge}
  frr_bfd_peer_state: healthy
  frr_vrrp_state: condition
  frr_{bgp,bfd,vrrp,pim,scrape,scrapes}_*: ignored
