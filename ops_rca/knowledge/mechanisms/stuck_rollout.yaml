# New pods do not come up, and no other mechanism says why.
version: 1
name: stuck_rollout
title: stuck rollout
stated: true
remedy:
  kind: fix_config
  operation: Take {entity} back to the revision before
  verify: its pods are ready and its callers recover
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
