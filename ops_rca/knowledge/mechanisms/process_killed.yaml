# Nothing listens on its port any more.
version: 1
name: process_killed
title: dead process
priority: 11
signs: [up, replicas]
requires:
  - {check: shifted, role: [up, replicas]}
  - any_of:
      - {check: logged, phrase: refused}
      - {check: logged, phrase: SIGKILL}
remedy:
  kind: start_function
  operation: Start {place}; then find what ended it, in its last log lines and the kernel's
  verify: it answers its scrape and its callers recover
  look:
    any: systemctl status {entity}; dmesg -T | grep -i kill
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
