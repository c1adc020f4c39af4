version: 1
name: rebalance_storm
title: rebalance storm
priority: 20
signs: [rebalances]
requires:
  - any_of:
      - {check: shifted, role: [rebalances]}
      - {check: logged, role: [rebalances]}
  - {check: repeats, role: rebalances, times: 3}
  - any_of:
      - {check: shifted, role: [backlog], at: dependency}
      - {check: shifted, role: [backlog, lag]}
      - {check: shifted, role: [work], direction: down}
refuted_by:
  - {check: shifted, role: work, at: dependent, direction: down}  # then this is the broker, not the consumer
remedy:
  kind: stabilise_consumers
  operation: Let each poll of {entity} finish in time, with smaller batches or a longer poll interval
  verify: rebalances stop and the lag falls
fixes:
  - {role: poll, direction: up}
  - {role: rate, direction: down}
masks:
  - {role: concurrency, direction: up}
  - {role: connection_limit, direction: up}
