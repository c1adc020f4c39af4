version: 1
name: wrong_credentials
title: rejected credentials
priority: 9
signs: [bad_login]
requires:
  - {check: logged, role: [bad_login]}
remedy:
  kind: fix_credentials
  operation: Give {entity} and the other side of that login the same password or key; see which was changed last
  verify: logins succeed
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
