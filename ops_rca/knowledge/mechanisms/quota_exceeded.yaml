# A ResourceQuota or a LimitRange refuses new objects. The entity is the namespace.
version: 1
name: quota_exceeded
title: exceeded quota
stated: true
remedy:
  kind: fix_config
  operation: Raise the quota of {entity}, or make its workloads fit it
  verify: its pods are ready and its callers recover
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
