# No node takes its pod.
version: 1
name: unschedulable
title: unschedulable pod
stated: true
remedy:
  kind: fix_config
  operation: Change what {entity} asks of a node, or add a node that fits
  verify: its pods are ready and its callers recover
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
