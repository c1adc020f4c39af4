# Its claim is not bound, or its volume cannot be attached.
version: 1
name: volume_unbound
title: unavailable volume
stated: true
remedy:
  kind: fix_config
  operation: Give {entity} a volume that fits its claim
  verify: its pods are ready and its callers recover
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
