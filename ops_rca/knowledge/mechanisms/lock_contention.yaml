version: 1
name: lock_contention
title: lock contention
priority: 15
signs: [locks, lock_timeouts]
requires:
  - any_of:
      - {check: logged, role: [lock_timeouts]}
      - {check: shifted, role: [lock_timeouts]}
  - {check: overlaps, first: {role: [locks, lock_timeouts]}}
remedy:
  kind: release_lock
  operation: Find the session that holds the lock on {entity} and end it
  verify: lock waits stop
masks:
  - {role: connection_limit, direction: up}
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
