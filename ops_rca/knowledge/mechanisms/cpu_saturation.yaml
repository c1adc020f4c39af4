version: 1
name: cpu_saturation
title: CPU saturation
priority: 3
signs: [cpu, throttling, cpu_limit]
requires:
  - any_of:
      - {check: near_limit, role: cpu}
      - {check: shifted, role: [throttling]}
      - {check: precedes, first: {role: cpu}, then: {role: [latency, errors, timeouts]}}
  - {check: overlaps, first: {role: [cpu, throttling, cpu_limit]}}
refuted_by:
  - {check: precedes, first: {role: [traffic, retries, published, batch, gc], direction: up}, then: {role: [cpu, throttling, cpu_limit]}}
remedy:
  kind: add_capacity
  operation: Find what uses the CPU of {entity}; give it more CPU or replicas meanwhile
  verify: CPU use leaves the limit and latency recovers
  look:
    any: top -b -n1 -o %CPU | head -15
fixes:
  - {role: cpu, direction: up}
masks:
  - {role: timeout, direction: up}
  - {role: connection_limit, direction: up}
