version: 1
name: traffic_surge
title: traffic surge
priority: 0
signs: [published, traffic, batch, enqueued]
requires:
  - {check: shifted, role: [published, traffic, enqueued], direction: up}
  - {check: overlaps, first: {role: [published, traffic, enqueued], direction: up}}
refuted_by:
  - {check: precedes, first: {role: [retries, errors]}, then: {role: [published, traffic, enqueued, batch], direction: up}}
remedy:
  kind: throttle
  operation: Pause or rate-limit the extra work from {entity}
  verify: its rate returns to the baseline and the backlog drains
fixes:
  - {role: rate, direction: down}
  - {role: concurrency, direction: down}
masks:
  - {role: connection_limit, direction: up}
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
