# Its autoscaler wants more replicas than it may have.
version: 1
name: autoscaler_at_maximum
title: autoscaler limit
stated: true
remedy:
  kind: fix_config
  operation: Raise the maximum of the autoscaler of {entity}
  verify: its pods are ready and its callers recover
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
