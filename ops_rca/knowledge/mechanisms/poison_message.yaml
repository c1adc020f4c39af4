version: 1
name: poison_message
title: poison message
priority: 20
signs: [bad_message]
requires:
  - any_of:
      - {check: logged, role: [bad_message]}
      - {check: shifted, role: [bad_message]}
  - any_of:
      - {check: shifted, role: [backlog, redeliveries], at: dependency}
      - {check: shifted, role: [backlog, lag, retries]}
      - {check: shifted, role: [work], direction: down}
remedy:
  kind: quarantine_message
  operation: Move the message that {entity} cannot read to a dead-letter queue
  verify: it processes messages again and the backlog drains
fixes:
  - {role: retry, direction: down}
masks:
  - {role: concurrency, direction: up}
  - {role: timeout, direction: up}
