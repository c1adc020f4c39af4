# A policy cuts a call. The entity is the workload that the policy isolates.
version: 1
name: network_policy
title: blocking NetworkPolicy
stated: true
remedy:
  kind: fix_config
  operation: Allow the traffic that {entity} needs
  verify: its pods are ready and its callers recover
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
