# The name or tag is wrong, the registry is unreachable, or it denies the pull.
version: 1
name: image_pull_failure
title: failed image pull
stated: true
remedy:
  kind: fix_config
  operation: Give {entity} an image that its nodes can pull
  verify: its pods are ready and its callers recover
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
