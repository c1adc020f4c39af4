version: 1
name: dns_failure
title: DNS failure
priority: 16
signs: [dns_errors]
requires:
  - any_of:
      - {check: shifted, role: [dns_errors]}
      - {check: logged, role: [dns_errors]}
remedy:
  kind: restore_dns
  operation: Restore name resolution at {entity}
  verify: lookups succeed
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
