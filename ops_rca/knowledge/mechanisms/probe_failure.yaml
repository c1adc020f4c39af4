# A liveness, readiness or startup probe keeps its pods from serving.
version: 1
name: probe_failure
title: failing probe
stated: true
remedy:
  kind: fix_config
  operation: Correct the probe of {entity}
  verify: its pods are ready and its callers recover
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
