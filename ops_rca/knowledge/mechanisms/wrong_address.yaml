version: 1
name: wrong_address
title: wrong address or port
priority: 9
stated: true
signs: [unreachable, dns_errors]
requires:
  - {check: stray_address}
remedy:
  kind: fix_address
  operation: Point {entity} at the address on which its callee listens
  verify: its calls connect
  look:
    any: ss -ltnp
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
