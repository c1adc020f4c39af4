version: 1
name: bad_deploy
title: bad change
priority: 0
signs: [errors, exceptions, availability]
requires:
  - {check: changed}
  - {check: shifted, role: [errors, availability, exceptions]}
remedy:
  kind: rollback
  operation: Roll back the last change of {entity}
  verify: its errors return to the baseline
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
  - {role: connection_limit, direction: up}
