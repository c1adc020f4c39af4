version: 1
name: memory_leak
title: memory exhaustion
priority: 22
signs: [gc, memory, memory_free, memory_errors, memory_limit]
requires:
  - {check: shifted, role: [memory, memory_free, memory_limit, gc, memory_errors]}
  - any_of:
      - {check: near_limit, role: memory}
      - {check: logged, role: [memory_errors]}
remedy:
  kind: restart
  operation: See what fills the memory of {entity}, then free some or raise its limit; a restart loses what it holds only there
  verify: its memory stays level
  look:
    redis: redis-cli info memory; redis-cli --bigkeys
    any: ps -eo pid,rss,cmd --sort=-rss | head; dmesg -T | grep -i 'out of memory'
masks:
  - {role: memory, direction: up}
  - {role: timeout, direction: up}
