version: 1
name: third_party_failing
title: failing third party
priority: 1
signs: [unreachable, call_errors, server_errors]
requires:
  - {check: only_named}
  - any_of:
      - {check: logged, role: [unreachable, call_errors, server_errors]}
      - {check: shifted, role: [call_errors]}
remedy:
  kind: restore_dependency
  operation: Tell the owners of {entity}; meanwhile use a fallback or queue the calls to it
  verify: calls to it succeed
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
