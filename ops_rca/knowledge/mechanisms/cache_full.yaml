version: 1
name: cache_full
title: cache at its memory limit
priority: 23
signs: [memory_errors, memory]
requires:
  - any_of:
      - {check: logged, phrase: maxmemory}
      - {check: logged, phrase: out of memory storing object}
remedy:
  kind: raise_limit
  operation: Raise the memory limit of {entity} or let it evict, and find the keys that filled it
  verify: writes succeed
  look:
    redis: redis-cli info memory; redis-cli config get 'maxmemory*'; redis-cli --bigkeys
fixes:
  - {role: memory, direction: up}
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
