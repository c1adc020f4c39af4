# What each role means for a causal chain.
#   up, down  the flow of a move in that direction; a direction that is left out is harmless
#   prior     from 0 to 1, how often such a finding is the trigger when nothing else explains it
#   type      gauge: never turned into a rate, however steadily it climbs
#   spread    the least noise assumed, as a share of the baseline; floor: the same in the series' own unit
#   rare      one event is enough, if the baseline has none
#   limit     the role of the series that caps this one
version: 1
roles:
  # What callers feel
  latency: {title: latency, up: trouble, prior: 0.7, type: gauge}
  call_latency: {title: latency of outgoing calls, up: trouble, prior: 0.25, type: gauge}
  transit: {title: time on the way to it, up: trouble, prior: 0.8, type: gauge}
  errors: {title: errors, up: trouble, prior: 0.6}
  call_errors: {title: failed outgoing calls, up: trouble, prior: 0.3}
  timeouts: {title: timeouts, up: trouble, prior: 0.4}
  availability: {title: success rate, down: trouble, prior: 0.7, type: gauge, spread: 0.0015}
  probe: {title: probe success, down: trouble, prior: 0.3, type: gauge, spread: 0.01}
  up: {title: liveness, down: trouble, prior: 0.9, type: gauge, spread: 0.01}
  wait: {title: waiting for a connection, up: trouble, prior: 0.2, type: gauge}
  lag: {title: lag, up: trouble, prior: 0.2, type: gauge}
  job_duration: {title: job duration, up: trouble, prior: 0.4, type: gauge}
  refusals: {title: refused connections, up: trouble, prior: 0.4}
  loss: {title: losses, up: trouble, prior: 0.4}
  retransmits: {title: retransmissions, up: trouble, prior: 0.15}
  restarts: {title: restarts, up: trouble, prior: 0.9, rare: true}
  crashes: {title: crashes, up: trouble, prior: 0.9, rare: true}
  stopped: {title: process stops, up: trouble, prior: 0.7, rare: true}
  exceptions: {title: unhandled exceptions, up: trouble, prior: 0.8}
  bad_message: {title: unreadable messages, up: trouble, prior: 0.9}
  rebalances: {title: consumer rebalances, up: trouble, prior: 0.9}
  certificate_errors: {title: certificate errors, up: trouble, prior: 0.7}
  dns_errors: {title: failed name lookups, up: trouble, prior: 0.7}
  lock_timeouts: {title: lock waits, up: trouble, prior: 0.7}
  disk_errors: {title: failed disk writes, up: trouble, prior: 0.8, rare: true}
  memory_errors: {title: out-of-memory events, up: trouble, prior: 0.9, rare: true}
  overload: {title: overload, up: trouble, prior: 0.4}
  silence: {title: a log statement that fell silent, down: trouble, prior: 0.9}
  calls_stopped: {title: calls to a dependency, down: trouble, prior: 0.6}
  retries: {title: retries, up: retry, prior: 0.7}

  # Load
  traffic: {title: traffic, up: load, down: quiet, prior: 0.4}
  published: {title: messages published, up: load, down: quiet, prior: 0.8}
  signalling: {title: signalling, up: load, down: quiet, prior: 0.7}
  batch: {title: bulk work, up: load, prior: 0.7, rare: true}
  work: {title: work done, up: load, down: quiet, prior: 0.15}
  enqueued: {title: messages arriving, up: spill, down: quiet, prior: 0.3}
  cache_misses: {title: cache misses, up: spill, prior: 0.8}
  cache_hits: {title: cache hit rate, down: spill, prior: 0.8, spread: 0.03}
  cache_size: {title: cached keys, down: spill, prior: 0.8, type: gauge}
  cache_flush: {title: cache flushes, up: spill, prior: 0.9, rare: true}
  backlog: {title: backlog, up: queue, prior: 0.15, type: gauge, floor: 2}
  redeliveries: {title: redeliveries, up: queue, prior: 0.15}
  consumers: {title: consumers, down: queue, prior: 0.3, type: gauge}

  # Resources
  connections: {title: connections, up: demand, prior: 0.25, type: gauge, floor: 0.7, spread: 0.05, limit: connection_limit}
  pool: {title: pool connections in use, up: demand, prior: 0.25, type: gauge, floor: 0.7, limit: pool_limit}
  in_flight: {title: work in flight, up: demand, prior: 0.3, type: gauge, floor: 0.7}
  locks: {title: locks held or awaited, up: demand, prior: 0.5, type: gauge, floor: 0.7}
  cpu: {title: CPU use, up: resource, prior: 1.0, spread: 0.14, limit: cpu_limit}
  throttling: {title: CPU throttling, up: resource, prior: 1.0}
  memory: {title: memory use, up: resource, prior: 1.0, type: gauge, spread: 0.05, limit: memory_limit}
  memory_free: {title: free memory, down: resource, prior: 1.0, type: gauge, spread: 0.04}
  gc: {title: garbage collection, up: resource, prior: 0.5}
  disk: {title: disk use, up: resource, prior: 1.0, type: gauge, spread: 0.02, limit: disk_limit}
  disk_free: {title: free disk, down: resource, prior: 1.0, type: gauge, spread: 0.04}
  disk_io: {title: disk I/O, up: resource, prior: 0.8}
  host: {title: load on its host, up: other, prior: 0.15}
  bytes: {title: network throughput, up: other, down: quiet, prior: 0.2}

  # Settings and states, which nothing else explains
  connection_limit: {title: connection limit, down: fault, prior: 1.0, type: gauge, spread: 0.002}
  pool_limit: {title: pool size, down: fault, prior: 1.0, type: gauge, spread: 0.002}
  cpu_limit: {title: CPU limit, down: fault, prior: 1.0, type: gauge, spread: 0.002}
  memory_limit: {title: memory limit, down: fault, prior: 1.0, type: gauge, spread: 0.002}
  disk_limit: {title: disk size, type: gauge}
  replicas: {title: ready replicas, down: trouble, prior: 0.8, type: gauge, spread: 0.02}
  certificate: {title: certificate validity, down: fault, prior: 1.0, type: gauge, spread: 0.01}
  reconfigured: {title: reconfiguration, up: other, prior: 0.1, rare: true}

  # Networks
  link_state: {title: link state, down: fault, up: fault, prior: 0.9, type: gauge, floor: 0.02, spread: 0.01, rare: true}
  link_down: {title: link going down, up: fault, prior: 0.9, rare: true}
  link_up: {title: link coming up, up: other, prior: 0.2, rare: true}
  admin_state: {title: administrative state, down: fault, up: fault, prior: 1.0, type: gauge, floor: 0.002, spread: 0.001, rare: true}
  admin_down: {title: port shutdown, up: fault, prior: 1.0, rare: true}
  dark_port: {title: traffic on a port, down: fault, up: fault, prior: 0.6}
  link_traffic: {title: traffic on a port, up: load, down: quiet, prior: 0.5, limit: link_speed}
  link_speed: {title: link speed, down: fault, prior: 1.0, type: gauge, spread: 0.002}
  link_usage: {title: link utilisation, up: load, down: quiet, prior: 0.5, type: gauge}
  drops: {title: dropped packets, up: trouble, prior: 0.6}
  congestion: {title: queue drops, up: trouble, prior: 0.7}
  link_errors: {title: corrupt frames, up: fault, prior: 0.8}
  optical_power: {title: received light, down: fault, prior: 1.0, type: gauge, floor: 0.4, spread: 0.05}
  optical_alarm: {title: optical alarms, up: fault, prior: 1.0, rare: true}
  mtu: {title: MTU, down: fault, up: fault, prior: 1.0, type: gauge, spread: 0.001}
  too_big: {title: packets too big to forward, up: fault, prior: 0.9}
  vlan: {title: VLAN, down: fault, up: fault, prior: 1.0, type: gauge, floor: 0.01, spread: 0.0}
  vlan_errors: {title: VLAN mismatches, up: fault, prior: 0.9, rare: true}
  denied: {title: packets denied by a filter, up: fault, prior: 0.9}
  no_route: {title: packets without a route, up: trouble, prior: 0.8}
  routes: {title: routes, down: trouble, prior: 0.4, type: gauge, spread: 0.02}
  route_change: {title: route changes, up: trouble, prior: 0.7, rare: true}
  bgp_state: {title: BGP session state, down: fault, prior: 0.8, type: gauge, spread: 0.005}
  bgp_down: {title: BGP session loss, up: fault, prior: 0.8, rare: true}
  ospf_state: {title: OSPF adjacency state, down: fault, prior: 0.8, type: gauge, spread: 0.005}
  ospf_down: {title: adjacency loss, up: fault, prior: 0.6, rare: true}
  ospf_stuck: {title: adjacency failing to form, up: fault, prior: 0.9, rare: true}
  sessions_down: {title: links or sessions down, up: fault, down: fault, prior: 0.4, type: gauge, floor: 0.05, spread: 0.0}

  vanished: {title: a series that vanished, down: quiet, prior: 0.3}
  unknown: {title: an unrecognised signal, up: other, down: other, prior: 0.35}
  ignored: {title: bookkeeping}
