# Where a series shows the memory filling, memory_leak names the fault.
version: 1
name: out_of_memory
title: out of memory
priority: 21
stated: true
signs: [memory_errors]
requires:
  - any_of:
      - {check: logged, role: [memory_errors]}
      - {check: shifted, role: [memory_errors]}
remedy:
  kind: raise_limit
  operation: Give {place} more memory, or take back what made it need more
  verify: it stays up, and its memory levels off below the limit
  look:
    any: dmesg -T | grep -i -A2 'out of memory'
fixes:
  - {role: memory, direction: up}
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
