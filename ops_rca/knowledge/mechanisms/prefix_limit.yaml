version: 1
name: prefix_limit
title: prefix limit exceeded
stated: true
remedy:
  kind: restore_session
  operation: Bring the prefixes between {entity} and its neighbour under the limit, and reset the session
  verify: the session is Established
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
