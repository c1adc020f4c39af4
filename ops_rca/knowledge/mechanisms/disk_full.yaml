version: 1
name: disk_full
title: full disk
priority: 24
signs: [disk, disk_free, disk_errors]
requires:
  - any_of:
      - {check: near_limit, role: disk}
      - {check: logged, role: [disk_errors]}
remedy:
  kind: free_disk
  operation: Free or add disk space on {entity}, and stop what is filling it
  verify: writes succeed and free space stays level
  look:
    any: df -h; df -i; du -xh / | sort -h | tail
fixes:
  - {role: disk, direction: up}
masks:
  - {role: connection_limit, direction: up}
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
