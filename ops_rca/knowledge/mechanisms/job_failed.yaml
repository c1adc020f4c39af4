# A Job, or the latest run of a CronJob, gave up.
version: 1
name: job_failed
title: failed Job
stated: true
remedy:
  kind: fix_config
  operation: Fix what the log of {entity} says, and run it again
  verify: its pods are ready and its callers recover
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
