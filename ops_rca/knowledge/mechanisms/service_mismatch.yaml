# Its selector, port or protocol fits no pod. The entity is the Service.
version: 1
name: service_mismatch
title: Service mismatch
stated: true
remedy:
  kind: fix_config
  operation: Make the Service {entity} fit its pods
  verify: its pods are ready and its callers recover
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
