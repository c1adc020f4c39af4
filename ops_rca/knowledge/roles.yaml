# What each role means for a causal chain. docs/mechanisms.md shows how to write a role file of your own.
#
# The keys of a role:
#   title     what reports call it
#   up, down  the flow of a move in that direction; a direction that is left out is harmless
#   prior     from 0 to 1, how often such a finding is the trigger when nothing else explains it (0.35)
#   type      gauge: not turned into a rate, however steadily it climbs, unless its name says that it adds up time or
#             waits, or its rule or the server calls it a counter
#   spread    the least noise assumed, as a share of the baseline (0.08)
#   floor     the same in the series' own unit (0)
#   rare      one event is enough, if the baseline has none
#   limit     the role of the series that caps this one
#   refusal   the role that shows the cap being hit. With it, and a `limit` whose name ends in _limit, being at the
#             limit is a finding in itself.
#   harm      what kind of trouble it is: failure (the default), delay, backlog, loss or stall
#   says      what it says of another entity that it names: unreachable, timeout, unresolved, failed (the default), denied
#   settings  the roles of changes whose content it shows; such a change is tied to the finding
#   mirrors   for a log line, the roles of series that must move if it is true; if they do not, that is a conflict
#   family    what `ops-rca roles` calls it, where that does not follow from its flow
#   traits    a list of those below
# A role that replaces a shipped one keeps its harm, says, traits, settings, refusal, mirrors and family unless it sets
# them. Of a log line's roles, the first decides what it can explain.
#
# The flows, which decide what a finding can explain (see propagation.yaml):
#   fault     its entity's own cause, like a link down. It explains any harm in what uses it, whatever the size.
#   resource  like CPU or memory. It explains harm in what uses it or runs on it: in full at a limit, else faintly.
#   trouble   like latency or errors: harm of the kind in `harm`, which passes to what uses the entity
#   retry     load on what the entity uses, or an effect of trouble there
#   load      demand, which the entity makes of its own accord unless the role has the trait requests or work
#   spill     load on the entity's users and on what they call, like messages arriving or cache misses
#   demand    like connections or locks. It explains its clients' harm: in full at a limit or if they say that they
#             wait, else faintly.
#   queue     a backlog, which comes from whoever should drain the queue, or from load
#   quiet     traffic that fell. It is mostly an effect, and harm only if the incident's title complains of it.
#   other     the same, for a series that has no role
#
# The traits. A finding with such a role:
#   own             could not be caused by anything that the entity uses, like an unhandled exception or a full disk
#   strain          with own: can also be brought about by mere load, like refused connections
#   local           is about the writer of the log line, whoever the line names
#   about_callee    with own: is still about an entity that the line mentions, like a certificate error
#   misread         says that data had the wrong shape. It is about the one callee that just changed, if its writer did not.
#   calls           measures outgoing calls; a label that names a peer makes it testimony about that peer
#   transit         measures time on the way to the entity. It is about the caller if that is itself slow to reach, or
#                   slow to three callees.
#   answered        is of requests that succeed all the same, like a skipped step; a callee's delay cannot explain it
#   liveness        falls when the entity is down; below 0.9 throughout, it is harm with no baseline
#   probe           comes from a black-box probe, so what fails to answer need not be the entity's process
#   restart         marks a restart. One or two after which the entity is up are no harm, and date the change before them.
#   lasting         with rare: is logged once while the state behind it goes on; only a sign of recovery ends it
#   recovery        can show that a port or a link came back
#   saturation      for a resource: starves callers with no limit in sight, like CPU throttling
#   publishes       marks its entity as a queue's producer, and not its consumer
#   arrivals        for a spill: counts messages arriving at a queue, so the load is followed on to the publisher
#   about_consumer  at a broker, is testimony about the consumer, like redeliveries
#   requests        counts what the entity is asked for; shares of failures are measured against it
#   work            counts what the entity does, such as jobs; it stands in where no series counts requests
#   port            belongs to the port that its labels name, and counts only if that port may be on the path
#   carries         shows whether a port carries traffic
#   setting         was set on this entity, so the link's far end is not in doubt; a change to another value is a conflict
#   either_end      could come from either end of a link, like a lost carrier; it is about the far end if that has no telemetry
version: 1
roles:
  # What callers feel
  latency: {title: latency, up: trouble, prior: 0.7, type: gauge, harm: delay, mirrors: [latency], settings: [query]}
  call_latency: {title: latency of outgoing calls, up: trouble, prior: 0.25, type: gauge, harm: delay, says: timeout, traits: [calls]}
  own_time: {title: time spent, up: trouble, prior: 0.9, type: gauge, harm: delay, settings: [query]}
  transit: {title: time on the way to it, up: trouble, prior: 0.8, type: gauge, harm: delay, traits: [transit]}
  errors: {title: errors, up: trouble, prior: 0.6}
  call_errors: {title: failed outgoing calls, up: trouble, prior: 0.3, traits: [calls]}
  timeouts: {title: timeouts, up: trouble, prior: 0.4, says: timeout, settings: [timeout]}
  availability: {title: success rate, down: trouble, prior: 0.7, type: gauge, spread: 0.0015, family: errors}
  probe: {title: probe success, down: trouble, prior: 0.3, type: gauge, spread: 0.01, traits: [liveness, probe]}
  up: {title: liveness, down: trouble, prior: 0.9, type: gauge, spread: 0.01, traits: [liveness], settings: [stop]}
  wait: {title: waiting for a connection, up: trouble, prior: 0.2, type: gauge, harm: delay, says: timeout, settings: [connection_limit, release]}
  lag: {title: lag, up: trouble, prior: 0.2, type: gauge, harm: backlog}
  job_duration: {title: job duration, up: trouble, prior: 0.4, type: gauge, harm: backlog}
  refusals: {title: refused connections, up: trouble, prior: 0.4, traits: [own, strain], settings: [connection_limit]}
  user_refusals: {title: connections refused to one user, up: trouble, prior: 0.4, traits: [own, strain], settings: [connection_limit]}
  loss: {title: losses, up: trouble, prior: 0.4}
  retransmits: {title: retransmissions, up: trouble, prior: 0.15, harm: delay, family: retries}
  restarts: {title: restarts, up: trouble, prior: 0.9, rare: true, traits: [restart], family: state}
  crashes: {title: crashes, up: trouble, prior: 0.9, rare: true, traits: [own, local]}
  stopped: {title: process stops, up: trouble, prior: 0.7, rare: true, traits: [restart, lasting], settings: [stop]}
  exceptions: {title: unhandled exceptions, up: trouble, prior: 0.8, traits: [own, local]}
  bad_message: {title: unreadable messages, up: trouble, prior: 0.9, traits: [own, local]}
  rebalances: {title: consumer rebalances, up: trouble, prior: 0.9, traits: [own, local, about_consumer], settings: [poll]}
  certificate_errors: {title: certificate errors, up: trouble, prior: 0.7, traits: [own, about_callee], settings: [certificate]}
  dns_errors: {title: failed name lookups, up: trouble, prior: 0.7, says: unresolved, traits: [local], settings: [dns, address]}
  lock_timeouts: {title: lock waits, up: trouble, prior: 0.7, traits: [own, strain]}
  disk_errors: {title: failed disk writes, up: trouble, prior: 0.8, rare: true, traits: [own, lasting], settings: [disk, verbosity]}
  memory_errors: {title: out-of-memory events, up: trouble, prior: 0.9, rare: true, traits: [own], settings: [memory], mirrors: [memory, memory_free, memory_errors, memory_limit, restarts, errors]}
  alarm: {title: alarms, up: trouble, prior: 0.8, rare: true, traits: [own, lasting]}
  alarm_cleared: {title: alarms that were cleared, up: other, prior: 0.1, rare: true, traits: [recovery]}
  overload: {title: overload, up: trouble, prior: 0.4, traits: [own, strain], settings: [rate, concurrency]}
  silence: {title: a log statement that fell silent, down: trouble, prior: 0.9, harm: stall}
  skipped: {title: a skipped step, down: trouble, prior: 1.0, harm: stall, traits: [answered]}
  calls_stopped: {title: calls to a dependency, down: trouble, prior: 0.6, harm: stall}
  unreachable: {title: failed connections, up: trouble, prior: 0.3, says: unreachable, settings: [address]}
  rejected: {title: rejected requests, up: trouble, prior: 0.6, says: denied, traits: [own], settings: [credentials]}
  bad_request: {title: requests for something missing, up: trouble, prior: 0.8, says: denied, traits: [own], settings: [schema, address, query]}
  rate_limited: {title: rate limiting, up: trouble, prior: 0.6, says: denied, traits: [own, strain], settings: [rate]}
  exhausted: {title: a used-up limit, up: trouble, prior: 0.9, traits: [own, local], settings: [files, release]}
  server_errors: {title: failed requests, up: trouble, prior: 0.3}
  client_gone: {title: clients that gave up, up: other, prior: 0.1}
  retries: {title: retries, up: retry, prior: 0.7, settings: [retry, backoff, timeout], mirrors: [retries]}

  # Load
  traffic: {title: traffic, up: load, down: quiet, prior: 0.4, traits: [requests]}
  published: {title: messages published, up: load, down: quiet, prior: 0.8, traits: [publishes], settings: [rate]}
  signalling: {title: signalling, up: load, down: quiet, prior: 0.7, traits: [requests]}
  batch: {title: bulk work, up: load, prior: 0.7, rare: true, settings: [rate]}
  work: {title: work done, up: load, down: quiet, prior: 0.15, traits: [work], settings: [concurrency, query]}
  enqueued: {title: messages arriving, up: spill, down: quiet, prior: 0.3, traits: [arrivals]}
  cache_misses: {title: cache misses, up: spill, prior: 0.8, settings: [cache]}
  cache_hits: {title: cache hit rate, down: spill, prior: 0.8, spread: 0.03, settings: [cache]}
  cache_size: {title: cached keys, down: spill, prior: 0.8, type: gauge, settings: [cache], family: usage}
  cache_flush: {title: cache flushes, up: spill, prior: 0.9, rare: true}
  backlog: {title: backlog, up: queue, prior: 0.15, type: gauge, floor: 2}
  redeliveries: {title: redeliveries, up: queue, prior: 0.15, traits: [about_consumer], family: retries}
  consumers: {title: consumers, down: queue, prior: 0.3, type: gauge, family: state}

  # Resources
  connections: {title: connections, up: demand, prior: 0.25, type: gauge, floor: 0.7, spread: 0.05, limit: connection_limit, refusal: refusals, settings: [connection_limit, release, concurrency]}
  pool: {title: pool connections in use, up: demand, prior: 0.25, type: gauge, floor: 0.7, limit: pool_limit, refusal: wait, settings: [connection_limit, release]}
  in_flight: {title: work in flight, up: demand, prior: 0.3, type: gauge, floor: 0.7}
  workers: {title: busy workers, up: demand, prior: 0.3, type: gauge, floor: 0.7, limit: worker_limit, refusal: wait, settings: [concurrency]}
  locks: {title: locks held or awaited, up: demand, prior: 0.5, type: gauge, floor: 0.7, settings: [schema]}
  cpu: {title: CPU use, up: resource, prior: 1.0, spread: 0.14, limit: cpu_limit, refusal: throttling}
  throttling: {title: CPU throttling, up: resource, prior: 1.0, traits: [saturation], settings: [cpu]}
  memory: {title: memory use, up: resource, prior: 1.0, type: gauge, spread: 0.05, limit: memory_limit, refusal: memory_errors, traits: [own]}
  memory_free: {title: free memory, down: resource, prior: 1.0, type: gauge, spread: 0.04, limit: memory_limit, refusal: memory_errors}
  open_files: {title: open files, up: demand, prior: 0.5, type: gauge, floor: 1.5, limit: file_limit, refusal: exhausted, traits: [own]}
  table: {title: entries in a kernel table, up: resource, prior: 1.0, type: gauge, limit: table_limit, refusal: exhausted, traits: [own]}
  gc: {title: garbage collection, up: resource, prior: 0.5}
  disk: {title: disk use, up: resource, prior: 1.0, type: gauge, spread: 0.02, limit: disk_limit, refusal: disk_errors, traits: [own]}
  disk_free: {title: free disk, down: resource, prior: 1.0, type: gauge, spread: 0.04, limit: disk_limit, refusal: disk_errors, traits: [own]}
  disk_io: {title: disk I/O, up: resource, prior: 0.8}
  host: {title: load on its host, up: other, prior: 0.15, family: usage}
  bytes: {title: network throughput, up: other, down: quiet, prior: 0.2, family: traffic}

  # Settings and states, which nothing else explains
  connection_limit: {title: connection limit, down: fault, prior: 1.0, type: gauge, spread: 0.002, traits: [setting], settings: [connection_limit]}
  pool_limit: {title: pool size, down: fault, prior: 1.0, type: gauge, spread: 0.002, settings: [connection_limit]}
  worker_limit: {title: number of workers, type: gauge}
  cpu_limit: {title: CPU limit, down: fault, prior: 1.0, type: gauge, spread: 0.002, settings: [cpu]}
  memory_limit: {title: memory limit, down: fault, prior: 1.0, type: gauge, spread: 0.002, settings: [memory]}
  file_limit: {title: limit of open files, down: fault, prior: 1.0, type: gauge, spread: 0.002, settings: [files]}
  table_limit: {title: size of a kernel table, type: gauge}
  disk_limit: {title: disk size, type: gauge}
  replicas: {title: ready replicas, down: trouble, prior: 0.8, type: gauge, spread: 0.02, traits: [liveness], settings: [stop]}
  degraded: {title: unhealthy parts, up: trouble, prior: 0.8, type: gauge, family: state}
  healthy: {title: healthy parts, down: trouble, prior: 0.8, type: gauge, spread: 0.02, family: state}
  certificate: {title: certificate validity, down: fault, prior: 1.0, type: gauge, spread: 0.01, rare: true, settings: [certificate]}
  defect: {title: a wrong state, up: fault, prior: 1.0, traits: [own, setting]}
  unavailable: {title: unavailability, up: trouble, prior: 0.5}
  reconfigured: {title: reconfiguration, up: other, prior: 0.1, rare: true, traits: [restart]}

  # Networks
  link_state: {title: link state, down: fault, up: fault, prior: 0.9, type: gauge, floor: 0.02, spread: 0.01, rare: true, traits: [port, either_end, recovery], settings: [shutdown]}
  link_down: {title: link going down, up: fault, prior: 0.9, rare: true, traits: [port, either_end], settings: [shutdown], mirrors: [link_state, link_down]}
  link_up: {title: link coming up, up: other, prior: 0.2, rare: true, traits: [recovery]}
  admin_state: {title: administrative state, down: fault, up: fault, prior: 1.0, type: gauge, floor: 0.002, spread: 0.001, rare: true, traits: [port, setting, recovery], settings: [shutdown]}
  admin_down: {title: port shutdown, up: fault, prior: 1.0, rare: true, traits: [setting], settings: [shutdown]}
  dark_port: {title: traffic on a port, down: fault, up: fault, prior: 0.6, traits: [either_end]}
  link_traffic: {title: traffic on a port, up: load, down: quiet, prior: 0.5, limit: link_speed, traits: [port, carries]}
  link_speed: {title: link speed, down: fault, prior: 1.0, type: gauge, spread: 0.002, traits: [port], family: limit}
  link_usage: {title: link utilisation, up: load, down: quiet, prior: 0.5, type: gauge, traits: [port, carries], family: usage}
  drops: {title: dropped packets, up: trouble, prior: 0.6, harm: loss, traits: [port], settings: [filter, route, vlan, mtu]}
  congestion: {title: queue drops, up: trouble, prior: 0.7, harm: loss, traits: [port]}
  link_errors: {title: corrupt frames, up: fault, prior: 0.8, traits: [port], family: errors}
  optical_power: {title: received light, down: fault, prior: 0.95, type: gauge, floor: 0.4, spread: 0.05, traits: [port]}
  optical_alarm: {title: optical alarms, up: fault, prior: 0.95, rare: true, mirrors: [optical_power]}
  mtu: {title: MTU, down: fault, up: fault, prior: 1.0, type: gauge, spread: 0.001, traits: [port, setting], settings: [mtu]}
  too_big: {title: packets too big to forward, up: fault, prior: 0.9, traits: [port], settings: [mtu], family: errors}
  vlan: {title: VLAN, down: fault, up: fault, prior: 1.0, type: gauge, floor: 0.01, spread: 0.0, traits: [port, setting], settings: [vlan]}
  vlan_errors: {title: VLAN mismatches, up: fault, prior: 0.9, rare: true, traits: [port], settings: [vlan], family: errors}
  denied: {title: packets denied by a filter, up: fault, prior: 0.9, traits: [port, setting], settings: [filter], family: errors}
  no_route: {title: packets without a route, up: trouble, prior: 0.8, harm: loss, says: unreachable, settings: [route]}
  routes: {title: routes, down: trouble, prior: 0.4, type: gauge, spread: 0.02, harm: loss, settings: [route, bgp], family: state}
  route_change: {title: route changes, up: trouble, prior: 0.7, rare: true, harm: loss, traits: [lasting], settings: [route]}
  bgp_state: {title: BGP session state, down: fault, prior: 0.8, type: gauge, spread: 0.005, settings: [bgp]}
  bgp_down: {title: BGP session loss, up: fault, prior: 0.8, rare: true, settings: [bgp]}
  ospf_state: {title: OSPF adjacency state, down: fault, prior: 0.8, type: gauge, spread: 0.005, traits: [port], settings: [ospf]}
  ospf_down: {title: adjacency loss, up: fault, prior: 0.6, rare: true, settings: [ospf]}
  ospf_stuck: {title: adjacency failing to form, up: fault, prior: 0.9, rare: true, settings: [ospf, mtu]}
  sessions_down: {title: links or sessions down, up: fault, down: fault, prior: 0.4, type: gauge, floor: 0.05, spread: 0.0}

  # Known, but no sign of harm or cause: another series says it better, or it moves in good times too
  activity: {title: activity, up: other, prior: 0.1, family: traffic}
  mishaps: {title: minor errors, up: other, prior: 0.2, family: errors}
  time_spent: {title: time spent, up: other, prior: 0.1, type: gauge, family: latency}
  pending: {title: pending work, up: other, prior: 0.1, type: gauge, floor: 2, family: backlog}
  occupancy: {title: use of a resource, up: other, prior: 0.1, type: gauge, floor: 0.7, family: usage}
  capacity: {title: capacity, down: other, prior: 0.2, type: gauge, spread: 0.002, family: limit}
  condition: {title: a reported state, up: other, down: other, prior: 0.2, type: gauge, spread: 0.01, family: state}

  vanished: {title: a series that vanished, down: quiet, prior: 0.3}
  unknown: {title: an unrecognised signal, up: other, down: other, prior: 0.35}
  ignored: {title: bookkeeping}
