version: 1
name: cache_stampede
title: cache stampede
priority: 25
signs: [cache_misses, cache_hits, cache_size, cache_flush]
requires:
  - {check: shifted, role: [cache_misses, cache_hits, cache_size]}
  - any_of:
      - {check: shifted, role: [connections, traffic, in_flight, refusals], at: sibling, direction: up}
      - {check: shifted, role: [connections, traffic, in_flight, refusals], at: dependency, direction: up}
      - {check: shifted, role: [pool, wait, latency, call_latency], at: dependent}
remedy:
  kind: warm_cache
  operation: Warm {entity} and let one request at a time refill each key
  verify: the hit rate recovers and the load behind it falls
fixes:
  - {role: cache, direction: up}
masks:
  - {role: connection_limit, direction: up}
  - {role: timeout, direction: up}
