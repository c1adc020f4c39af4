# It is not ready, or under pressure. The entity is the node.
version: 1
name: node_failure
title: node failure
stated: true
remedy:
  kind: fix_config
  operation: Move the pods off {entity}, and mend it
  verify: its pods are ready and its callers recover
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
